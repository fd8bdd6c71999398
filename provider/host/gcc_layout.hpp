// Arranges the packages of apt's or conda's GCC so that it runs from a folder of ours, and builds
// programs with the system's headers and shared C++ runtime.

#pragma once

#include "host/supply.hpp"

namespace provision {

SupplyLayout gcc_layout(const std::vector<StoredArchive>& packages, const Platform& target);

// A supplied cross compiler uses the target's C library and binutils from this machine. Returns
// whether they are installed, which is always true for a native build.
bool has_system_files_for(const Platform& target);

// The newest GCC whose programs can run with the system's libstdc++. 0 if that is unknown.
int newest_gcc_of_system_runtime(const Platform& target);

}  // namespace provision
