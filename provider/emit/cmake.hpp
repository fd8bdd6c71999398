// Generates a prefix's toolchain.cmake. It holds the values of one installation, and the files of
// toolchains/pin/ apply them.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

std::string cmake_toolchain_text(const Installation& installation);

}  // namespace provision
