#include "scan/cmake_lookups.hpp"

namespace provision {
namespace {

// A made-up path for a lookup's result. It names the library in a link, and is false in a condition
// if the library was not found.
std::string path_of_library(const std::string& name, Tristate is_found) {
  return is_found == Tristate::no ? "/lib" + name + ".so-NOTFOUND"
                                  : with_maybe_marks("/lib" + name + ".so", is_found);
}

}  // namespace

CMakeVariables::Value CMakeLookups::assumed_of_toolkit(const std::string& name) const {
  if (glob_match_any({"CMAKE_CUDA_COMPILER", "CMAKE_CUDA_COMPILER_LOADED", "CUDA*_NVCC_EXECUTABLE"},
                     name))
    return "nvcc";
  const Version& cuda = settings_.cuda;
  if (glob_match_any({"CUDAToolkit_VERSION*", "CUDA_VERSION*", "CMAKE_CUDA_COMPILER_VERSION"},
                     name)) {
    if (name.ends_with("_MAJOR") && !cuda.empty()) return cuda.first(1).str();
    if (cuda.size() < 2 || name.ends_with("_PATCH")) return unknown_text;
    if (name.ends_with("_MINOR")) return std::to_string(cuda.part(1));
    // nvcc's third number is a build number, which is higher than any that a project tests for.
    return cuda.first(2).str() + (name.starts_with("CUDA_") ? "" : ".99");
  }
  if (!glob_match("CUDA_*_LIBRAR*", name)) return std::nullopt;
  const std::string library = name.substr(5, name.rfind("_LIBRAR") - 5);
  return path_of_library(library, Tristate::yes);
}

CMakeVariables::Value CMakeLookups::assumed(const std::string& name) const {
  const bool windows = settings_.for_windows;
  if (name == "WIN32" || name == "MSVC") return windows ? "1" : CMakeVariables::Value();
  if (name == "UNIX" || name == "LINUX") return windows ? CMakeVariables::Value() : "1";
  if (name == "CMAKE_SYSTEM_NAME") return windows ? "Windows" : "Linux";
  if (auto value = assumed_of_toolkit(name)) return value;
  if (name.starts_with("CMAKE_")) {
    const bool starts_empty = glob_match_any(
        {"*_FLAGS*", "*_MODULE_PATH", "*_PREFIX_PATH", "*_BUILD_TYPE", "*_CROSSCOMPILING"}, name);
    return starts_empty ? CMakeVariables::Value() : unknown_text;
  }
  // These variables come from a dependency that we have not read.
  if (glob_match_any({"*_SOURCE_DIR", "*_BINARY_DIR", "PROJECT_VERSION_*"}, name) &&
      !name.starts_with("FETCH"))
    return unknown_text;
  const std::string capitals = upper(name);
  const bool is_a_packages_result =
      glob_match_any({"*_FOUND", "*_VERSION*", "*_LIB*", "*_INCLUDE*", "*_DIR*", "*_EXECUTABLE"},
                     capitals) &&
      std::ranges::any_of(unread_packages_, [&](const std::string& package) {
        return replace_all(capitals, "_", "").starts_with(replace_all(package, "_", ""));
      });
  return is_a_packages_result ? unknown_text : CMakeVariables::Value();
}

void CMakeLookups::find_package(const Strings& arguments, Tristate is_reached,
                                CMakeVariables& variables,
                                const std::function<void()>& read_finder) {
  const std::string& package = arguments.front();
  const std::string component = component_of_package(package);
  const Path file = variables.get("CMAKE_CURRENT_LIST_FILE");
  const bool is_required = contains(arguments, "REQUIRED");
  const bool is_toolkit = package == "CUDAToolkit" || package == "CUDA";
  const bool is_disabled =
      truth_of_value(variables.get("CMAKE_DISABLE_FIND_PACKAGE_" + package)) == Tristate::yes;
  Tristate is_found = is_required || is_toolkit ? Tristate::yes : Tristate::maybe;
  if (!component.empty()) is_found = settings_.lookup_finds(component, is_required);
  if (is_disabled) is_found = Tristate::no;
  uses_.add(component, both(is_found, is_reached), file);
  add_once(unread_packages_, upper(package));
  for (const std::string& name : component.empty() ? Strings() : Strings{package, upper(package)}) {
    for (const char* ending : {"_LIBRARY", "_LIBRARIES"})
      variables.set(name + ending, path_of_library(component, is_found));
  }
  if (is_toolkit) {
    for (const std::string& part : arguments)
      uses_.add(component_of_library(part), is_reached, file);
  } else if (is_found != Tristate::no) {
    read_finder();
  }
  for (const std::string& name : {package + "_FOUND", upper(package) + "_FOUND"}) {
    variables.set(name, value_of_truth(is_found));
    if (!component.empty()) components_by_variable_[name] = component;
  }
}

void CMakeLookups::find_file(const std::string& command, const Strings& arguments,
                             Tristate is_reached, CMakeVariables& variables) {
  const std::string& variable = arguments.front();
  const Path file = variables.get("CMAKE_CURRENT_LIST_FILE");
  const auto component_of = command == "find_library"   ? component_of_library
                            : command == "find_program" ? component_of_program
                                                        : component_of_header;
  const auto names_end = std::find_if(arguments.begin() + 1, arguments.end(), [](const auto& word) {
    return contains(Strings{"HINTS", "PATHS", "PATH_SUFFIXES", "DOC"}, word);
  });
  const auto name = std::find_if(arguments.begin() + 1, names_end, [&](const std::string& word) {
    return !component_of(without_maybe_mark(word)).empty();
  });
  if (name == names_end) return variables.set(variable, unknown_text);

  const std::string component = component_of(without_maybe_mark(*name));
  const bool is_required = contains(arguments, "REQUIRED");
  // A lookup inside the Find module of a REQUIRED package is required too.
  const auto package = uses_.all().find(without_static(component));
  const Tristate is_found =
      either(settings_.lookup_finds(component, is_required),
             package == uses_.all().end() ? Tristate::no : package->second.certainty);
  // Any other library or header only counts once it is linked to or included.
  if (is_required || command == "find_program" || is_found == Tristate::no)
    uses_.add(component, both(is_found, is_reached), file);
  components_by_variable_[variable] = component;
  const std::string library = has_text(*name, ".") ? component : without_maybe_mark(*name);
  variables.set(variable, command == "find_library" ? path_of_library(library, is_found)
                                                    : value_of_truth(is_found));
}

std::string CMakeLookups::component_behind(const std::string& variable) const {
  const auto found = components_by_variable_.find(variable);
  return found == components_by_variable_.end() ? "" : found->second;
}

}  // namespace provision
