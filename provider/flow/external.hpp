#pragma once

#include "flow/workspace.hpp"
#include "prefix/installation.hpp"

namespace provision {

// CUDA_PROVISION_USE: the toolkit in `root`, checked against the request and its lock entry.
Installation external_installation(const Workspace& workspace, const Request& request,
                                   const Path& root);

}  // namespace provision
