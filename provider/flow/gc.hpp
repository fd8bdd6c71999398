#pragma once

// The `gc` command: frees what no project uses. It only removes what we created and can create
// again.

#include "flow/project.hpp"
#include "store/facts.hpp"

namespace provision {

struct GcOptions {
  bool dry_run = false;
  bool prefixes = false; // also this project's prefixes that its lock no longer pins
  bool user_files = false;  // also unused copies of ARCHIVES
};

struct Freed {
  Path path;
  uint64_t bytes = 0; // not counting files that still have another hard link
};

std::vector<Freed> collect_garbage(Store& store, const Facts& facts, const Project& project,
                                   const GcOptions& options);

}  // namespace provision
