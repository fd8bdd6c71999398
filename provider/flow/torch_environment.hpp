// The variables that PyTorch's extension builder needs in addition to CUDA_HOME.

#pragma once

#include "gpu/driver.hpp"
#include "prefix/installation.hpp"

namespace provision {

// An empty value unsets the variable. The result is empty unless the request's VERSION is `torch`.
StringMap variables_for_torch(const Installation& installation, bool architectures_were_chosen,
                              LazyDriver& driver);

}  // namespace provision
