#pragma once

#include "flow/project.hpp"
#include "flow/supplies.hpp"
#include "lock/entry.hpp"

namespace provision {

// Copies the entries' archives, and the host compilers they need here, into a folder that works
// as CUDA_PROVISION_MIRROR. Returns their paths in it. micromamba is copied on request, and also
// when conda is in use and this machine has the pinned program.
Strings fill_mirror(Supplies supplies, const Project& project,
                    const std::vector<LockEntry>& entries, const Path& folder,
                    bool with_micromamba);

}  // namespace provision
