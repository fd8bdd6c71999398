// Handles ARCHIVES: the installers, archives and folders that the user already has.

#pragma once

#include "fetch/fetcher.hpp"
#include "source/request.hpp"
#include "store/saved_results.hpp"

namespace provision {

// Hashes the paths that exist, and tells the fetcher where they are.
Archives hash_user_files(SavedResults& saved_results, Fetcher& fetcher,
                         const std::vector<Path>& paths);

// Unpacks them into the store, and returns what they provide. Throws if they do not match the
// request or each other. Their versions are added to `request`, and so is each component that came
// in a file of its own.
Pin read_user_files(Store& store, Fetcher& fetcher, const Archives& archives, Request& request);

// Throws if a product in the user's files was built for another CUDA. This needs the resolved pin.
void check_user_products(Store& store, Fetcher& fetcher, const Pin& pin, const Platform& platform);

}  // namespace provision
