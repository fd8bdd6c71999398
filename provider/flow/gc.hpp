// The `gc` command: frees what no project uses. It only removes what we created and can create
// again.

#pragma once

#include "flow/project.hpp"
#include "store/saved_results.hpp"

namespace provision {

struct GcOptions {
  bool dry_run = false;
  bool prefixes = false;    // also this project's prefixes that its lock no longer pins
  bool user_files = false;  // also unused copies of ARCHIVES
};

struct FreedFolder {
  Path path;
  uint64_t bytes = 0;  // not counting files that still have another hard link
};

std::vector<FreedFolder> collect_garbage(Store& store, const SavedResults& saved_results,
                                         const Project& project, const GcOptions& options);

}  // namespace provision
