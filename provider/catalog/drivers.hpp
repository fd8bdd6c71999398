#pragma once

#include "base/version.hpp"

namespace provision {

// The oldest driver that runs everything this CUDA builds.
Version full_driver_floor(const Version& cuda, bool windows);
// The oldest that runs its machine code but not its PTX; empty before CUDA 11.
Version machine_code_driver_floor(const Version& cuda, bool windows);

// 0 if that version of the product asks for no more than its CUDA does.
int product_lowest_architecture(const std::string& product, const Version& version);
// Empty likewise.
Version product_driver_floor(const std::string& product, const Version& version,
                             const Version& cuda);

}  // namespace provision
