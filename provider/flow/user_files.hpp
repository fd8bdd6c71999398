#pragma once

// ARCHIVES: the files and folders that the user already has.

#include "fetch/fetcher.hpp"
#include "source/request.hpp"
#include "store/facts.hpp"

namespace provision {

// Hashes those that exist, and tells the fetcher where they are.
Archives hash_user_files(Facts& facts, Fetcher& fetcher, const std::vector<Path>& paths);

// Unpacks them into the store, and returns what they give. Throws if they do not fit the request
// or each other. `request` gains their versions, and each component that has a file of its own.
Pin read_user_files(Store& store, Fetcher& fetcher, const Archives& archives, Request& request);

// What can be checked only once the release is known.
void check_user_products(Store& store, Fetcher& fetcher, const Pin& pin, const Platform& platform);

}  // namespace provision
