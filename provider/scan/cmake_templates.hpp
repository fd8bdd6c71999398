// Simulates configure_file() on a header template, as far as its macros are concerned.

#pragma once

#include "scan/cmake_variables.hpp"

namespace provision {

std::string configured_header(std::string_view text, const CMakeVariables& variables);

}  // namespace provision
