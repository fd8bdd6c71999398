// Simulates CMake's find commands and built-in variables, assuming that the toolkit has everything
// the project asks for.

#pragma once

#include "scan/cmake_variables.hpp"
#include "scan/uses.hpp"

namespace provision {

class CMakeLookups {
 public:
  CMakeLookups(const ScanSettings& settings, Uses& uses) : settings_(settings), uses_(uses) {}

  // The value of a variable that CMake or a package would have set.
  [[nodiscard]] CMakeVariables::Value assumed(const std::string& name) const;

  // `read_finder` reads the project's own Find module, if it has one.
  void find_package(const Strings& arguments, Tristate is_reached, CMakeVariables& variables,
                    const std::function<void()>& read_finder);
  // find_library(), find_path(), find_file() or find_program().
  void find_file(const std::string& command, const Strings& arguments, Tristate is_reached,
                 CMakeVariables& variables);

  // The component whose lookup set this variable. Empty if there is none.
  [[nodiscard]] std::string component_behind(const std::string& variable) const;

 private:
  [[nodiscard]] CMakeVariables::Value assumed_of_toolkit(const std::string& name) const;

  const ScanSettings& settings_;
  Uses& uses_;
  Strings unread_packages_;  // in upper case
  StringMap components_by_variable_;
};

}  // namespace provision
