// `verify --repair`. No file is removed before its replacement is ready.

#pragma once

#include "fetch/fetcher.hpp"
#include "flow/verify.hpp"

namespace provision {

// Repairs what it can, and returns an error for each folder that stays damaged.
std::vector<Error> repair_damage(Store& store, Fetcher& fetcher, const Path& prefix_folder,
                                 const std::vector<CheckedFolder>& folders);

}  // namespace provision
