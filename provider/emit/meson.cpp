#include "emit/meson.hpp"

#include <fmt/format.h>

#include "emit/template.hpp"
#include "emit/usage.hpp"

namespace provision {
namespace {

Strings guard_flags(const Installation& installation, const Path& guards) {
  if (guards.empty()) return {};
  Strings flags{"-I" + guards.generic_string()};
  for (const std::string& name : guard_definitions(installation, guards))
    flags.push_back("-D" + name);
  return flags;
}

Strings nvcc_compile_flags(const Installation& installation, const Path& guards) {
  Strings flags = architecture_flags(installation.architectures);
  flags.emplace_back("-Wno-deprecated-gpu-targets");
  append(flags, guard_flags(installation, guards));
  return flags;
}

}  // namespace

std::string meson_machine_text(const Installation& installation, const Path& guards) {
  const Platform& platform = installation.platform();
  const std::string runtime = installation.toolkit.runtime.generic_string();
  Strings cuda_link = architecture_flags(installation.architectures);
  cuda_link.emplace_back("-Wno-deprecated-gpu-targets");
  // nvcc hands its -Xlinker words to a shell.
  if (!platform.windows())
    cuda_link.push_back("-Xlinker=--disable-new-dtags,-rpath=" +
                        replace_all(runtime, " ", "\\\\ "));

  const std::string compiler = meson_quote(installation.compiler.path.generic_string());
  const std::string cross = fill_template(
      "cross.ini", {{"SYSTEM", platform.windows() ? "windows" : "linux"},
                    {"FAMILY", platform.processor == "ppc64le" ? "ppc64" : platform.processor},
                    {"PROCESSOR", platform.processor}});
  const std::string cross_tools = fmt::format(
      "cpp = {0}\nc = '{1}-gcc'\nar = '{1}-ar'\nstrip = '{1}-strip'\n", compiler, platform.triplet);
  return fill_template("native.ini",
                       {{"TITLE", installation.pin().title()},
                        {"NVCC", meson_quote(installation.toolkit.nvcc.generic_string())},
                        {"CROSS_TOOLS", installation.runs_here() ? "" : cross_tools},
                        {"HOST_COMPILER", compiler},
                        {"CUDA_ARGS", meson_list(nvcc_compile_flags(installation, guards))},
                        {"CUDA_LINK_ARGS", meson_list(cuda_link)},
                        {"CROSS", installation.runs_here() ? "" : cross}});
}

std::string meson_answer(const Installation& installation, const StringMap& more) {
  const Toolkit& toolkit = installation.toolkit;
  const Path guards = write_header_guards(installation);
  StringMap answer = more;
  answer.merge(StringMap{{"root", toolkit.root.generic_string()},
                         {"folder", installation.folder.generic_string()},
                         {"include", toolkit.include.generic_string()},
                         {"libraries", toolkit.libraries.generic_string()},
                         {"runtime", toolkit.runtime.generic_string()},
                         {"nvcc", toolkit.nvcc.generic_string()},
                         {"host_compiler", installation.compiler.path.generic_string()},
                         {"nvcc_flags", join(nvcc_compile_flags(installation, guards), "\t")},
                         {"guard_flags", join(guard_flags(installation, guards), "\t")},
                         {"cuda_version", installation.pin().cuda.str()},
                         {"cudnn_version", installation.pin().cudnn.str()}});
  Strings toolkit_libraries;
  Strings products;
  for (const Component* component : linkable_components(installation)) {
    const bool is_product = component->role == Component::Role::product;
    Strings files = toolkit.shared_libraries(component->library);
    for (const std::string& library : component->cmake) {
      for (const std::string& file : toolkit.shared_libraries(library)) add_once(files, file);
    }
    for (const std::string& file : companions_of(installation, *component)) add_once(files, file);
    answer["links." + component->name] =
        installation.platform().windows() ? component->library + ".lib" : join(files, "\t");
    (is_product ? products : toolkit_libraries).push_back(component->name);
  }
  answer["toolkit_components"] = join(toolkit_libraries, "\t");
  answer["products"] = join(products, "\t");
  std::string text;
  for (const auto& [key, value] : answer) text += fmt::format("{}={}\n", key, value);
  return text;
}

}  // namespace provision
