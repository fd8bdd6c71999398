#pragma once

#include "prefix/installation.hpp"

namespace provision {

// toolchain.cmake: the facts of one installation, which the files of toolchains/pin/ apply.
std::string cmake_toolchain_text(const Installation& installation);

}  // namespace provision
