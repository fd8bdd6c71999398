// Evaluates the CMake commands that only compute a variable: set, option, list, string, file(GLOB)
// and so on. If we cannot compute the result, the variable becomes unknown.

#pragma once

#include "scan/cmake_variables.hpp"

namespace provision {

// Returns false if the command is not one of those.
bool run_cmake_assignment(const std::string& name, const Strings& arguments,
                          CMakeVariables& variables);

// The arguments from index `first` on, as a CMake list.
std::string list_from(const Strings& arguments, size_t first);
// Empty if the keyword is absent or is the last argument.
std::string argument_after(const Strings& arguments, const std::string& keyword);

}  // namespace provision
