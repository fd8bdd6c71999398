// Finds the prefixes that only this project used and that its lock no longer pins.

#pragma once

#include "flow/project.hpp"
#include "prefix/installation.hpp"

namespace provision {

struct UnusedPrefixes {
  std::vector<Installation> prefixes;
  std::vector<Path> supplied_folders;  // compilers that none of the remaining prefixes needs
  // includes prefixes that stay because another project uses them
  std::vector<PrefixUse> ended_uses;
};

UnusedPrefixes find_unused_prefixes(const Project& project);

}  // namespace provision
