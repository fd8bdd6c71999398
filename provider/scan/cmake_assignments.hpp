#pragma once

// The commands of CMake that only compute a variable: set, option, list, string, file(GLOB) and so
// on. Where we do not compute one, its variable becomes unknown.

#include "scan/cmake_variables.hpp"

namespace provision {

// False if the command is none of those.
bool run_cmake_assignment(const std::string& name, const Strings& arguments,
                          CMakeVariables& variables);

// The arguments from that place on, as a list.
std::string list_from(const Strings& arguments, size_t first);
// Empty if the keyword is not there, or is the last.
std::string argument_after(const Strings& arguments, const std::string& keyword);

}  // namespace provision
