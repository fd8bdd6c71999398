// Reads a CMake project in the order in which CMake would run it, without running anything. If a
// condition is unknown, such as one on a program's output, both branches count.

#pragma once

#include "scan/uses.hpp"

namespace provision {

void read_cmake_project(const ScanSettings& settings, Uses& uses);

}  // namespace provision
