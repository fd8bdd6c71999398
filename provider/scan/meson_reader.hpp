// Reads a Meson project for its dependencies and sources. Every source is assumed to be compiled
// with all of the project's flags.

#pragma once

#include "scan/uses.hpp"

namespace provision {

void read_meson_project(const ScanSettings& settings, Uses& uses);

}  // namespace provision
