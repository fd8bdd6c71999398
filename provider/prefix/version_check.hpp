// Checks that a prefix's files are the release that the lock claims. A hash only proves that they
// are the files that the lock names.

#pragma once

#include "prefix/plan.hpp"

namespace provision {

// Throws unless the versions that the files state are the pin's.
void require_pinned_versions(const Plan& files, const Pin& pin);

}  // namespace provision
