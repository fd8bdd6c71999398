// Rejects impossible combinations of CUDA and products before any source is asked.

#pragma once

#include "source/request.hpp"

namespace provision {

// Throws if the catalog alone shows that a requested product has no build for that CUDA or
// platform.
void check_pairing(const Request& request);

}  // namespace provision
