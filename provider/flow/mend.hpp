#pragma once

// `verify --repair`. Nothing goes before its replacement is at hand.

#include "fetch/fetcher.hpp"
#include "flow/verify.hpp"

namespace provision {

// Mends what it can, and returns an error for each folder that stays damaged.
std::vector<Error> mend_damage(Store& store, Fetcher& fetcher, const Path& prefix_folder,
                               const std::vector<CheckedFolder>& folders);

}  // namespace provision
