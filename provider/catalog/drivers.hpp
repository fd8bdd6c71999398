#pragma once

#include "base/platform.hpp"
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

// Who has the forward-compatibility driver for a CUDA.
enum class CompatSupplier { none, nvidia, conda };
CompatSupplier compat_supplier(const Version& cuda, const Platform& platform);
// For an error: the CUDAs that have one on that platform.
std::string cudas_with_compat(const Platform& platform);
// The labels of NVIDIA's manifests of drivers, which list it from CUDA 13.4 on.
Strings compat_driver_labels();

}  // namespace provision
