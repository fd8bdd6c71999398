#include "emit/files.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/resource.hpp"
#include "emit/blocking_headers.hpp"
#include "emit/cmake.hpp"
#include "emit/editor.hpp"
#include "emit/finders.hpp"
#include "emit/guard.hpp"
#include "emit/meson.hpp"
#include "emit/preload.hpp"
#include "emit/template.hpp"
#include "prefix/generated.hpp"
#include "prefix/profile.hpp"

namespace provision {
namespace {

void write_cmake_files(const Installation& installation, const Path& into) {
  refresh_file(into / "toolchain.cmake", cmake_toolchain_text(installation));
  constexpr std::string_view logic_folder = "toolchains/pin/";
  for (const auto& [name, text] : resources()) {
    if (name.starts_with(logic_folder))
      refresh_file(into / "share" / "cuda-provision" / name.substr(logic_folder.size()), text);
  }
}

void write_meson_files(const Installation& installation, const Path& into) {
  refresh_file(into / meson_machine_file(installation).filename(),
               meson_machine_text(installation));
  for (const auto& [name, script] : meson_compiler_scripts(installation))
    refresh_file(guard_program(into).parent_path() / name, script, true);
}

void write_pkg_config_files(const Installation& installation, const Path& into) {
  if (installation.is_external() || installation.platform().windows()) return;
  const Pin& pin = installation.pin();
  const auto write = [&](const std::string& name, const std::string& version,
                         const std::string& libraries) {
    refresh_file(into / "lib64" / "pkgconfig" / (name + ".pc"),
                 fill_template("library.pc",
                               {{"NAME", name}, {"VERSION", version}, {"LIBRARIES", libraries}}));
  };
  for (const Component& component : components()) {
    if (pin.has(component.name) && !component.library.empty())
      write(component.name, pin.version_of(component.name).str(),
            "-l" + join(installation.toolkit.libraries_to_link(component), " -l"));
  }
  write("cuda", pin.cuda.str(), "-lcuda");
}

// Wheels and Debian's packages have libnvvm among the other libraries. nvlink looks only in nvvm/.
// The link is not part of the plan, so that an existing prefix gets it without being filled again.
void link_nvvm_for_nvlink(const Installation& installation, const Path& into) {
  if (!installation.is_external() && is_file(into / "lib64" / "libnvvm.so") &&
      !is_folder(into / "nvvm" / "lib64"))
    refresh_link(into / "nvvm" / "lib64", "../lib64");
}

}  // namespace

Path cmake_toolchain_file(const Installation& installation) {
  return installation.folder / "toolchain.cmake";
}

Path meson_machine_file(const Installation& installation) {
  return installation.folder / (installation.runs_here() ? "native.ini" : "cross.ini");
}

void write_generated_files(const Installation& installation, const Path& into) {
  set_aside_edited_files(into);
  const Path blocking_headers = write_blocking_headers(installation);
  const HostCompiler& compiler = installation.compiler;
  if (!installation.is_external()) {
    write_profile(into, installation.platform(),
                  compiler.supplied_folder.empty()
                      ? compiler.path
                      : compiler.path.lexically_relative(installation.folder));
  }
  if (installation.uses_clang() && !installation.is_external() && !installation.pin().has("curand"))
    refresh_file(into / "include" / header_that_clang_includes, filler_for_clang);
  write_clangd_folder(installation, blocking_headers);
  write_guard(pin_rules_of(installation, blocking_headers), into);
  write_cmake_files(installation, into);
  write_meson_files(installation, into);
  write_pkg_config_files(installation, into);
  write_preload_folder(installation, into, preloads_compat(into));
  write_product_finders(installation, into);
  link_nvvm_for_nvlink(installation, into);
  // Two requests may share one prefix. The first one's record is kept.
  if (!Installation::read(into)) refresh_file(into / "provision.json", installation.record_text());
  record_generated_files(into);
}

}  // namespace provision
