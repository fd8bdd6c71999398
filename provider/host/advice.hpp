// Writes the hint for a user for whom no host compiler could be found or supplied. It only suggests
// steps that work on that machine.

#pragma once

#include <vector>

#include "prefix/installation.hpp"

namespace provision {

struct FailedSearch {
  // Why no compiler was supplied.
  enum class Obstacle {
    none,                 // the sources answered, or none may be asked
    offline,              // CUDA_PROVISION_OFFLINE
    conda_not_allowed,    // there is no conda client, and SOURCES forbids fetching one
    client_not_mirrored,  // there is no conda client, here or in the mirror
    unreachable,
  };

  Version cuda;
  const Platform& target;
  Distribution distribution;
  Version glibc;
  std::vector<HostCompiler> installed{};
  bool glibc_clashes = false;
  bool compiler_was_named = false;
  Obstacle obstacle = Obstacle::none;
  Strings listed_sources{};
};

// The hint of the error.
std::string hint_for(const FailedSearch& search);

}  // namespace provision
