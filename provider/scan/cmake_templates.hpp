#pragma once

// The header that configure_file() makes of a template, as far as its macros go.

#include "scan/cmake_variables.hpp"

namespace provision {

std::string configured_header(std::string_view text, const CMakeVariables& variables);

}  // namespace provision
