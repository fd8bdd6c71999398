// Evaluates the condition of CMake's if().

#pragma once

#include "scan/cmake_variables.hpp"

namespace provision {

using TargetLookup = std::function<Tristate(const std::string& name)>;

Tristate evaluate_cmake_condition(const std::vector<CMakeWord>& words,
                                  const CMakeVariables& variables, const TargetLookup& has_target);

}  // namespace provision
