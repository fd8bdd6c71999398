#pragma once

// Says what a finished build, or one binary, was made with.

#include <set>

#include "guard/ownership.hpp"

namespace provision {

struct Audit {
  struct Foreign {
    Path used_by;
    Finding finding;
  };

  size_t binaries = 0;
  size_t objects_without_dependencies = 0;  // nothing tells which headers these were made from
  std::set<std::string> pins_headers{};
  std::set<std::string> pins_libraries{};
  std::set<std::string> pins_device_code{};  // the files that have it
  std::vector<Foreign> foreign{};
};

// `path` is a folder or a file.
void add_to_audit(Audit& audit, const Ownership& ownership, const Path& path);

// The prefix that a build folder at or above `path` was configured with; empty if there is none.
Path prefix_of_build(const Path& path);

}  // namespace provision
