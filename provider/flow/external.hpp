// Handles CUDA_PROVISION_USE, which uses an installed toolkit in place of a prefix.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// Throws unless the toolkit in `root` matches the request, and its locked pin if there is one.
Installation external_installation(const Request& request, const std::optional<Pin>& locked,
                                   const Path& root);

}  // namespace provision
