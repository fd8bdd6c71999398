#pragma once

// What PyTorch's builder of extensions needs to be told besides CUDA_HOME.

#include "gpu/driver.hpp"
#include "prefix/installation.hpp"

namespace provision {

// An empty value unsets. Nothing unless the request's CUDA is PyTorch's.
StringMap variables_for_torch(const Installation& installation, bool architectures_were_chosen,
                              LazyDriver& driver);

}  // namespace provision
