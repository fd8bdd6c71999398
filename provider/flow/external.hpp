#pragma once

#include "prefix/installation.hpp"

namespace provision {

// CUDA_PROVISION_USE: the toolkit in `root`, checked against the request and its locked pin, if
// any.
Installation external_installation(const Request& request, const std::optional<Pin>& locked,
                                   const Path& root);

}  // namespace provision
