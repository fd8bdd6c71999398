#pragma once

// Evaluates the condition of CMake's if().

#include "scan/cmake_variables.hpp"

namespace provision {

using TargetLookup = std::function<Truth(const std::string& name)>;

Truth evaluate_cmake_condition(const std::vector<CMakeWord>& words, const CMakeVariables& variables,
                               const TargetLookup& has_target);

}  // namespace provision
