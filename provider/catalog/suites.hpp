// The stable releases of Debian and Ubuntu, which apt calls suites. A mirror serves several of
// them, so a machine can get a package from an older suite when its own has dropped it.

#pragma once

#include <optional>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

struct Suite {
  std::string name;  // as in a lock: "debian-12"
  std::string codename;
  Version glibc{};
  std::vector<int> gcc_majors{};
};

// The suite that the distribution is, or is based on. Nothing for sid, or for one without apt.
std::optional<Suite> suite_of(const Distribution& distribution);

// The other suites of the same family whose programs run on that glibc, newest first.
std::vector<Suite> older_suites(const Distribution& distribution, const Version& glibc);

}  // namespace provision
