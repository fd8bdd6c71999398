// The `mirror` command: fills a folder that works as CUDA_PROVISION_MIRROR.

#pragma once

#include "flow/archive_services.hpp"
#include "flow/project.hpp"
#include "lock/entry.hpp"

namespace provision {

// Copies the entries' archives, and the host compilers that they need on this machine. Returns
// their paths in the mirror. micromamba is copied on request, and also if conda is used and this
// machine has the pinned program.
Strings fill_mirror(ArchiveServices services, const Project& project,
                    const std::vector<LockEntry>& entries, const Path& folder,
                    bool with_micromamba);

}  // namespace provision
