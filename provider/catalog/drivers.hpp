#pragma once

#include "base/version.hpp"

namespace provision {

// The oldest driver that runs everything this CUDA builds.
Version full_driver_floor(const Version& cuda, bool windows);
// The oldest that runs its machine code but not its PTX; empty before CUDA 11.
Version machine_code_driver_floor(const Version& cuda, bool windows);

int cudnn_lowest_architecture(const Version& cudnn);
// Empty unless that cuDNN asks for more than its CUDA does.
Version cudnn_driver_floor(const Version& cudnn, const Version& cuda);

}  // namespace provision
