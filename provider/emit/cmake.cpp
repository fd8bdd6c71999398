#include "emit/cmake.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "emit/editor.hpp"
#include "emit/template.hpp"
#include "host/msvc.hpp"
#include "lock/coverage.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

// Writes the path relative to the toolchain file if possible, so that the project can be moved.
std::string cmake_path(const Installation& installation, const Path& path) {
  if (path.empty() || !is_inside(path, installation.folder.parent_path()))
    return cmake_quote(path.generic_string());
  return "\"${prefixes}/" +
         cmake_quote(path.lexically_relative(installation.folder.parent_path()).generic_string())
             .substr(1);
}

bool has_cmake_library(const Installation& installation, const Component& component,
                       const std::string& library) {
  // Older releases have this library among the core's files.
  if (!component.only_static && installation.pin().cuda < component.folded_before) return true;
  const bool is_static = has_text(library, static_suffix) && !installation.platform().windows();
  return installation.pin().has(component.name + std::string(is_static ? static_suffix : ""));
}

Strings header_names(const Component& component) {
  Strings names;
  for (const std::string& file : component.required) {
    if (file.starts_with("include/")) names.push_back(text_after(file, "/", ""));
  }
  return names;
}

// The spellings that projects use in find_package() for this product.
Strings package_names(const Component& component) {
  if (!component.is_product()) return {};
  Strings names{component.name};
  for (const std::string& name : {component.title, upper(component.name)}) add_once(names, name);
  for (const std::string& name : {component.name, component.title})
    add_once(names, upper(name.substr(0, 1)) + name.substr(1));
  return names;
}

// The name prefixes of the static libraries of a product and of its dependencies.
Strings static_patterns(const Installation& installation, const Component& product) {
  Strings patterns;
  const std::string wanted = product.name + std::string(static_suffix);
  if (!installation.pin().has(wanted)) return patterns;
  for (const std::string& name :
       with_dependencies({wanted}, installation.pin().cuda, installation.platform())) {
    if (!name.ends_with(static_suffix)) continue;
    const Component& part = *find_component(without_static(name));
    patterns.push_back(part.library.empty() ? part.name : part.library);
  }
  return patterns;
}

std::string product_link_properties(const Installation& installation, const Component& product) {
  return fmt::format("  _cuda_provision_set(LINKS_OF_{0} {1} STATIC_OF_{0} {2})\n", product.name,
                     cmake_quote(join(installation.toolkit.libraries_to_link(product), ";")),
                     cmake_quote(join(static_patterns(installation, product), ";")));
}

bool has_retired_library(const Installation& installation, const Component& component) {
  const Component::Retired& retired = component.retired;
  return !retired.library.empty() && installation.pin().cuda >= retired.from &&
         installation.toolkit.shared_libraries(retired.library).empty();
}

// The component's libraries that the toolkit lacks, by their names in FindCUDAToolkit.
Strings absent_libraries(const Installation& installation, const Component& component) {
  const bool has_retired = has_retired_library(installation, component);
  Strings absent;
  for (const std::string& name : component.cmake) {
    if ((has_retired && name == component.retired.library) ||
        (!installation.is_external() && !has_cmake_library(installation, component, name)))
      absent.push_back(name);
  }
  if (component.cmake.empty() && component.is_product() && !installation.is_external() &&
      !installation.pin().has(component.name + std::string(static_suffix)))
    absent.push_back(component.library + std::string(static_suffix));
  return absent;
}

// The CMake code that describes one component of the catalog, whether or not the pin has it.
std::string lines_for_component(const Installation& installation, const Component& component) {
  const bool present = installation.pin().has(component.name);
  if (component.may_be_users_own && !present) {
    return fmt::format("  _cuda_provision_set(OWNER_OF_TARGET_{0}::{1} {1})\n",
                       upper(component.name), component.name);
  }
  std::string lines;
  if (has_retired_library(installation, component))
    lines += fmt::format("  _cuda_provision_set(ADVICE_{} {})\n", component.retired.library,
                         cmake_quote(component.retired.advice));
  if (!component.has_libraries()) return lines;
  const bool has_target = present && component.is_product();
  if (has_target) lines += product_link_properties(installation, component);
  // CMake 3.31 and later warn about a keyword with an empty value.
  const std::string library = component.library.empty() ? "" : "LIBRARY " + component.library;
  return lines + fmt::format(
                     "  _cuda_provision_component({} {} {} {} HOW_TO_ADD {}\n    HEADERS {} "
                     "PACKAGES {} ABSENT {})\n",
                     component.name, present || installation.is_external() ? "PRESENT" : "",
                     library, has_target ? "PRODUCT" : "", cmake_quote(component.how_to_ask()),
                     join(header_names(component), " "), join(package_names(component), " "),
                     join(absent_libraries(installation, component), " "));
}

// Whether a project could link to it, through a CMake target or by a library's file name.
bool is_linkable(const Component& component) {
  return !component.cmake.empty() || !component.stems.empty();
}

std::string component_lines(const Installation& installation) {
  std::string lines;
  for (const Component& component : components()) {
    if (component.role != Component::Role::core && is_linkable(component))
      lines += lines_for_component(installation, component);
  }
  return lines;
}

std::string cmake_list(const Strings& words) { return cmake_quote(join(words, ";")); }

Strings words_for_version(const Version& version, const WantedVersion& wanted) {
  Strings words{"latest", "auto"};
  if (wanted.is_torch()) words.push_back(wanted.str());
  for (size_t parts = 1; parts <= std::min<size_t>(version.size(), 4); ++parts)
    words.push_back(version.first(parts).str());
  return words;
}

// Every version and component that a second cuda_provision() call may name. With this list, that
// call can be checked without running the helper.
Strings provided_words(const LockEntry& entry) {
  Strings words{"auto"};
  for (const std::string& version : words_for_version(entry.pin.cuda, entry.request.cuda))
    words.push_back("cuda=" + version);
  Strings names = entry.pin.components;
  std::erase_if(names, [](const std::string& name) { return name != without_static(name); });
  names.emplace_back("all");
  for (const std::string& name : names) {
    Strings endings{""};
    for (const std::string& version :
         is_product(name)
             ? words_for_version(entry.pin.product_version(name), entry.request.version_of(name))
             : Strings())
      append(endings, {"=" + version, "@" + version});
    for (const std::string& suffix : {std::string(), std::string(static_suffix)}) {
      const WantedComponent wanted = WantedComponent::parse(name + suffix);
      if (!provides(entry, wanted)) continue;
      for (const std::string& spelling : spellings_of(name)) {
        for (const std::string& ending : endings)
          words.push_back(fmt::format("{}{}{}", spelling, suffix, ending));
      }
    }
  }
  return words;
}

// The file and link names of the shared libraries, as their archives have them.
Strings versioned_names(const Installation& installation) {
  Strings names = installation.is_external() ? Strings() : installation.toolkit.runtime_files;
  std::erase_if(names, [](const std::string& name) {
    return !glob_match_any({"lib*.so.*", "*.dll"}, name) || name.ends_with(second_name_suffix);
  });
  return names;
}

// The properties that describe products to the files of toolchains/pin/, as name and value pairs.
std::string product_properties(const Pin& pin) {
  std::map<std::string, Strings> properties{{"ROOT_VARIABLES", {}}, {"CLEARED_VARIABLES", {}}};
  properties["NAME_PATTERN"] = {join(nvidia_name_prefixes(), "|")};
  for (const Component* product : products()) {
    properties["ALL_NAMESPACES"].push_back(upper(product->name));
    if (product->may_be_users_own && !pin.has(product->name)) continue;
    properties["NAMESPACES"].push_back(upper(product->name));
    append(properties[pin.has(product->name) ? "ROOT_VARIABLES" : "CLEARED_VARIABLES"],
           product->root_variables);
    append(properties["CLEARED_VARIABLES"], product->part_variables);
    if (product->keyword.empty()) continue;
    properties["KEYWORDS"].push_back(product->keyword);
    properties["VERSION_" + product->keyword] = {pin.product_version(product->name).str()};
  }
  std::string lines;
  for (const auto& [name, values] : properties)
    lines += fmt::format("    {} {}\n", name, cmake_list(values));
  return lines;
}

}  // namespace

std::string cmake_toolchain_text(const Installation& installation) {
  const Toolkit& toolkit = installation.toolkit;
  const Platform& platform = installation.platform();
  const Path nvcc = toolkit.nvcc_to_run();
  const auto msvc = MsvcToolset::of_compiler(installation.compiler.path);
  const auto path = [&](const Path& value) { return cmake_path(installation, value); };
  return fill_template(
      "toolchain.cmake",
      {{"TITLE", installation.pin().title()},
       {"QUOTED_TITLE", cmake_quote(installation.pin().title())},
       {"ROOT", path(toolkit.root)},
       {"INCLUDE", path(toolkit.include)},
       {"LIBRARIES", path(toolkit.libraries)},
       {"RUNTIME", path(toolkit.runtime)},
       {"RUNTIME_FILES",
        cmake_quote(installation.is_external() ? "" : join(toolkit.shared_libraries("*"), ";"))},
       {"PROVIDED", cmake_list(provided_words(installation.entry))},
       {"TOOLKIT_MARKERS", cmake_list(toolkit_marker_files())},
       {"PROCESSOR_SPELLINGS", cmake_list(platform.processor_spellings())},
       {"PRODUCT_PROPERTIES", product_properties(installation.pin())},
       {"TRIPLET", cmake_quote(platform.triplet)},
       {"NVCC", path(nvcc)},
       {"CUDA_COMPILER", path(installation.uses_clang() ? installation.cuda_compiler.path : nvcc)},
       {"CLANGD_FOLDER", path(clangd_folder(installation))},
       {"HOST_COMPILER", path(installation.compiler.path)},
       {"MSVC_INSTANCE", cmake_quote(msvc ? msvc->instance.generic_string() : "")},
       {"MSVC_PLATFORM", cmake_quote(msvc ? msvc->platform_name() : "")},
       {"MSVC_TOOLSET", cmake_quote(msvc ? msvc->version.str() : "")},
       {"HOST_COMPILER_VERSION", cmake_quote(installation.compiler.version.str())},
       {"RUNTIME_NAMES", cmake_list(versioned_names(installation))},
       {"DEFAULT_ARCHITECTURES",
        cmake_list(architecture_names(
            installation.uses_clang() ? installation.architectures
                                      : resolve_architectures({}, installation.pin().cuda, {})))},
       {"VERSION", installation.pin().cuda.str()},
       {"ARCHITECTURES", cmake_quote(join(architecture_names(installation.architectures), ";"))},
       {"SYSTEM", platform.windows() ? "Windows" : "Linux"},
       {"PROCESSOR", platform.processor},
       {"CROSS", installation.runs_here() ? "OFF" : "ON"},
       {"COMPONENTS", component_lines(installation)}});
}

}  // namespace provision
