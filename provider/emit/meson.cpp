#include "emit/meson.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "catalog/components.hpp"
#include "emit/template.hpp"
#include "guard/rules.hpp"
#include "prefix/profile.hpp"

namespace provision {
namespace {

Strings nvcc_compile_flags(const Installation& installation) {
  Strings flags = architecture_flags(installation.architectures);
  flags.emplace_back("-Wno-deprecated-gpu-targets");
  return flags;
}

// Meson passes a compiler on to CMake only if it is a single word, so each one is a script.
std::string compiler_for_meson(const Installation& installation, const std::string& name) {
  return meson_quote((guard_program(installation.folder).parent_path() / name).generic_string());
}

// Meson puts quotes around a cuda_ccbindir that has a space, and nvcc treats them as part of the
// path.
bool suits_ccbindir_option(const Installation& installation) {
  const std::string path = installation.compiler.path.generic_string();
  return path.empty() || shell_quote(path) == path;
}

Strings nvcc_command(const Installation& installation) {
  Strings words{installation.toolkit.nvcc_to_run().generic_string()};
  if (!suits_ccbindir_option(installation))
    append(words, {"-ccbin", installation.compiler.path.generic_string()});
  return words;
}

// The guard starts each tool in the environment of the pin's MSVC toolset.
std::string windows_compiler_lines(const Installation& installation) {
  const auto line = [&](const char* name, const Strings& command) {
    Strings words{guard_program(installation.folder).generic_string(), "run"};
    append(words, command);
    return fmt::format("{} = {}\n", name, meson_list(words));
  };
  std::string lines = line("cuda", nvcc_command(installation));
  if (installation.compiler.environment.empty()) return lines;
  const std::string compiler = installation.compiler.path.generic_string();
  return lines + line("c", {compiler}) + line("cpp", {compiler}) + line("c_ld", {"link.exe"}) +
         line("cpp_ld", {"link.exe"}) + line("ar", {"lib.exe"});
}

std::string compiler_lines(const Installation& installation) {
  const Platform& platform = installation.platform();
  if (platform.windows()) return windows_compiler_lines(installation);
  std::string lines =
      fmt::format("cuda = {}\ncpp = {}\nc = {}\n", compiler_for_meson(installation, "nvcc"),
                  compiler_for_meson(installation, "c++"), compiler_for_meson(installation, "cc"));
  if (!installation.runs_here())
    lines += fmt::format("ar = '{0}-ar'\nstrip = '{0}-strip'\n", platform.triplet);
  return lines;
}

using MesonValues = std::map<std::string, Strings>;

void add_driver_stubs(MesonValues& values, const Toolkit& toolkit) {
  for (const Path& stub : list_folder(toolkit.libraries / "stubs")) {
    if (!is_driver_library(stub.filename().string()) || stub.extension() != ".so") continue;
    const std::string name = stub.stem().string().substr(std::string_view("lib").size());
    values["modules"].push_back(name);
    values["driver_flags"].push_back("-l" + name);
  }
}

void add_pinned_component(MesonValues& values, const Installation& installation,
                          const Component& component) {
  const bool windows = installation.platform().windows();
  values[component.is_product() ? "products" : "toolkit_components"].push_back(component.name);
  values["version." + component.name] = {installation.pin().version_of(component.name).str()};
  Strings libraries = component.cmake;
  if (!component.library.empty()) add_once(libraries, component.library);
  append(libraries, component.linked_too);
  Strings& links = values["links." + component.name];
  for (const std::string& library : libraries) {
    const Strings files = installation.toolkit.shared_libraries(library);
    append(links, windows && !files.empty() ? Strings{library + ".lib"} : files);
    if (!files.empty() && !component.is_product()) values["modules"].push_back(library);
  }
}

}  // namespace

StringMap meson_compiler_scripts(const Installation& installation) {
  if (installation.platform().windows()) return {};
  const auto script = [](const Strings& words) {
    Strings quoted{"\"$here\"/guard"};
    for (const std::string& word : words) quoted.push_back(shell_quote(word));
    return WrapperScript{join(quoted, " ")}.script();
  };
  const bool is_native = installation.runs_here();
  Strings guarded_nvcc{"run"};
  append(guarded_nvcc, nvcc_command(installation));
  return {{"nvcc", script(guarded_nvcc)},
          {"c++", script(is_native ? Strings{"meson", "CXX", "c++"}
                                   : Strings{"run", installation.compiler.path.string()})},
          {"cc", script(is_native ? Strings{"meson", "CC", "cc"}
                                  : Strings{"run", installation.platform().triplet + "-gcc"})}};
}

std::string meson_machine_text(const Installation& installation) {
  const Platform& platform = installation.platform();
  const std::string runtime = (installation.folder / preload_folder).generic_string() + ":" +
                              installation.toolkit.runtime.generic_string();
  Strings cuda_link = architecture_flags(installation.architectures);
  cuda_link.emplace_back("-Wno-deprecated-gpu-targets");
  if (!platform.windows()) {
    // dependency('cuda') names every library, even the driver's. Meson drops the unused ones from a
    // C++ link, but not from nvcc's.
    cuda_link.emplace_back("-Xlinker=--as-needed");
    // nvcc passes its -Xlinker arguments through a shell, so the path needs quotes.
    cuda_link.push_back("-Xlinker=--disable-new-dtags,-rpath=\"" + runtime + "\"");
  }

  const std::string compiler = meson_quote(
      suits_ccbindir_option(installation) ? installation.compiler.path.generic_string() : "");
  const std::string cross = fill_template(
      "cross.ini", {{"SYSTEM", platform.windows() ? "windows" : "linux"},
                    {"FAMILY", platform.processor == "ppc64le" ? "ppc64" : platform.processor},
                    {"PROCESSOR", platform.processor}});
  return fill_template("native.ini", {{"TITLE", installation.pin().title()},
                                      {"COMPILERS", compiler_lines(installation)},
                                      {"HOST_COMPILER", compiler},
                                      {"CUDA_ARGS", meson_list(nvcc_compile_flags(installation))},
                                      {"CUDA_LINK_ARGS", meson_list(cuda_link)},
                                      {"CROSS", installation.runs_here() ? "" : cross}});
}

Json meson_values(const Installation& installation) {
  const Toolkit& toolkit = installation.toolkit;
  const Pin& pin = installation.pin();
  const auto one = [](const Path& path) { return Strings{path.generic_string()}; };
  MesonValues values{{"root", one(toolkit.root)},
                     {"folder", one(installation.folder)},
                     {"prefixes", one(installation.folder.parent_path())},
                     {"include", one(toolkit.include)},
                     {"libraries", one(toolkit.libraries)},
                     {"guard", one(guard_program(installation.folder))},
                     {"nvcc", one(toolkit.nvcc_to_run())},
                     {"host_compiler", one(installation.compiler.path)},
                     {"nvcc_flags", nvcc_compile_flags(installation)},
                     {"preload", one(installation.folder / preload_folder)},
                     {"platform", {installation.platform().name}},
                     {"components", pin.components},
                     {"cuda_version", {pin.cuda.str()}},
                     {"modules", {"cudart", "cudart_static"}},
                     {"driver_flags", {}},
                     {"products", {}}};
  add_driver_stubs(values, toolkit);
  for (const Component* product : products()) {
    if (pin.has(product->name) || !product->may_be_users_own)
      values["known_products"].push_back(product->name);
  }
  for (const Component& component : components()) {
    for (const Strings* names : {&component.cmake, &component.stems}) {
      for (const std::string& library : *names) values["owner." + library] = {component.name};
    }
    if (pin.has(component.name) && component.has_libraries())
      add_pinned_component(values, installation, component);
  }
  return values;
}

}  // namespace provision
