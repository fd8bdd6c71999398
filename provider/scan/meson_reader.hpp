#pragma once

// Reads a Meson project for its dependencies and its sources. All its sources count as compiled
// with all its flags.

#include "scan/uses.hpp"

namespace provision {

void read_meson_project(const ScanSettings& settings, Uses& uses);

}  // namespace provision
