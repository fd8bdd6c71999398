#pragma once

// Checking and tidying the store and a project's prefixes.

#include "flow/workspace.hpp"

namespace provision {

struct Verification {
  size_t folders = 0;
  std::vector<Path> damaged{};
};

// Reads every file. With `repair`, what is damaged is fetched and linked again, and still listed.
Verification verify(Workspace& workspace, bool repair);

struct GcOptions {
  bool dry_run = false;
  bool prefixes = false;    // also this project's that its lock no longer pins
  bool user_files = false;  // also unused copies of ARCHIVES
};

struct Freed {
  Path path;
  uint64_t bytes = 0;
};

std::vector<Freed> collect_garbage(Workspace& workspace, const GcOptions& options);

}  // namespace provision
