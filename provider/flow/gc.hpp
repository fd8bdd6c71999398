#pragma once

// Frees what no project uses, and only what we made and can make again.

#include "flow/project.hpp"
#include "store/facts.hpp"

namespace provision {

struct GcOptions {
  bool dry_run = false;
  bool prefixes = false;    // also this project's that its lock no longer pins
  bool user_files = false;  // also unused copies of ARCHIVES
};

struct Freed {
  Path path;
  uint64_t bytes = 0;  // without files that live on under another name
};

std::vector<Freed> collect_garbage(Store& store, const Facts& facts, const Project& project,
                                   const GcOptions& options);

}  // namespace provision
