#pragma once

// Reads a Meson project for its dependencies and sources. Every source is assumed to be compiled
// with all of the project's flags.

#include "scan/uses.hpp"

namespace provision {

void read_meson_project(const ScanSettings& settings, Uses& uses);

}  // namespace provision
