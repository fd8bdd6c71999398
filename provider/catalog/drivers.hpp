// Which NVIDIA driver and GPU each CUDA release and product needs.

#pragma once

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// The oldest driver that runs everything this CUDA builds.
Version full_driver_floor(const Version& cuda, bool windows);
// The oldest driver that runs this CUDA's machine code, though not its PTX. Empty before CUDA 11.
Version machine_code_driver_floor(const Version& cuda, bool windows);

// The oldest GPU that this version of the product supports. 0 if it supports all that its CUDA
// does.
int product_lowest_architecture(const std::string& product, const Version& version);
// The oldest driver that this version of the product needs. Empty if that of its CUDA is enough.
Version product_driver_floor(const std::string& product, const Version& version,
                             const Version& cuda);

// Which source has the forward-compatibility component for a CUDA release.
enum class CompatSupplier { none, nvidia, conda };
CompatSupplier compat_supplier(const Version& cuda, const Platform& platform);
// A sentence for an error, which says for which CUDA releases the platform has compat.
std::string cudas_with_compat(const Platform& platform);
// The labels of NVIDIA's driver manifests, where compat is listed from CUDA 13.4 on.
Strings compat_driver_labels();

}  // namespace provision
