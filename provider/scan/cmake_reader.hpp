#pragma once

// Reads a CMake project as CMake would run it, and runs nothing. Where a condition is unknown, as
// one on the result of a program is, both branches count.

#include "scan/uses.hpp"

namespace provision {

void read_cmake_project(const ScanSettings& settings, Uses& uses);

}  // namespace provision
