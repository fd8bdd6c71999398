#pragma once

// Which folders in a prefix folder are this project's alone, and no longer pinned.

#include "flow/project.hpp"
#include "prefix/installation.hpp"

namespace provision {

struct UnusedPrefixes {
  std::vector<Installation> prefixes;
  std::vector<Path> supplied_folders;  // compilers that none of the remaining prefixes needs
  std::vector<PrefixUse> ended_uses;   // also of prefixes that stay for another project
};

UnusedPrefixes find_unused_prefixes(const Project& project);

}  // namespace provision
