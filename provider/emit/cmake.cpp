#include "emit/cmake.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "emit/template.hpp"
#include "emit/usage.hpp"

namespace provision {
namespace {

// Relative to the toolchain file where it can be, so that the project may move.
std::string cmake_path(const Installation& installation, const Path& path) {
  if (path.empty() || !is_inside(path, installation.folder.parent_path()))
    return cmake_quote(path.generic_string());
  return "\"${prefixes}/" +
         cmake_quote(path.lexically_relative(installation.folder.parent_path()).generic_string())
             .substr(1);
}

bool has_cmake_library(const Installation& installation, const Component& component,
                       const std::string& library) {
  const bool is_static = has_text(library, static_suffix) && !installation.platform().windows();
  return installation.pin().has(component.name + std::string(is_static ? static_suffix : ""));
}

std::string component_lines(const Installation& installation) {
  std::string lines;
  for (const Component& component : components()) {
    if (component.role == Component::Role::core || component.stems.empty()) continue;
    Strings absent;
    for (const std::string& name : component.cmake) {
      if (!installation.is_external() && !has_cmake_library(installation, component, name))
        absent.push_back(name);
    }
    const bool present = installation.pin().has(component.name);
    Strings companions;
    for (const std::string& file : present ? companions_of(installation, component) : Strings())
      companions.push_back(cmake_quote(file));
    const bool has_target = present && component.role == Component::Role::product;
    if (component.library.empty() && component.cmake.empty()) continue;
    // CMake 3.31 and later warn of a keyword with an empty value.
    const std::string library = component.library.empty() ? "" : "LIBRARY " + component.library;
    lines +=
        fmt::format("  _cuda_provision_component({} {} {} {}\n    ABSENT {}\n    COMPANIONS {})\n",
                    component.name, present || installation.is_external() ? "PRESENT" : "", library,
                    has_target ? "PRODUCT" : "", join(absent, " "), join(companions, " "));
  }
  return lines;
}

}  // namespace

std::string cmake_toolchain_text(const Installation& installation, const Path& guards) {
  const Toolkit& toolkit = installation.toolkit;
  const Platform& platform = installation.platform();
  const auto path = [&](const Path& value) { return cmake_path(installation, value); };
  return fill_template(
      "toolchain.cmake",
      {{"TITLE", installation.pin().title()},
       {"ROOT", path(toolkit.root)},
       {"INCLUDE", path(toolkit.include)},
       {"LIBRARIES", path(toolkit.libraries)},
       {"RUNTIME", path(toolkit.runtime)},
       {"RUNTIME_FILES",
        cmake_quote(installation.is_external() ? "" : join(toolkit.shared_libraries("*"), ";"))},
       {"PINNED", cmake_quote(join(installation.pin().components, ";"))},
       {"TRIPLET", cmake_quote(platform.triplet)},
       {"NVCC", path(toolkit.nvcc)},
       {"HOST_COMPILER", path(installation.compiler.path)},
       {"MSVC_TOOLSET",
        cmake_quote(installation.compiler.family == "msvc"
                        ? fmt::format("14.{:02}", installation.compiler.version.part(1))
                        : "")},
       {"GUARDS", path(guards)},
       {"DEFINITIONS", cmake_quote(join(guard_definitions(installation, guards), ";"))},
       {"VERSION", installation.pin().cuda.str()},
       {"CUDNN_VERSION", cmake_quote(installation.pin().cudnn.str())},
       {"ARCHITECTURES", cmake_quote(join(architecture_names(installation.architectures), ";"))},
       {"SYSTEM", platform.windows() ? "Windows" : "Linux"},
       {"PROCESSOR", platform.processor},
       {"CROSS", installation.runs_here() ? "OFF" : "ON"},
       {"COMPONENTS", component_lines(installation)}});
}

}  // namespace provision
