#pragma once

// ARCHIVES: the files and folders that the user already has.

#include "flow/workspace.hpp"
#include "source/request.hpp"

namespace provision {

// Hashes those that exist, and tells the fetcher where they are.
Archives hash_user_files(Workspace& workspace, const std::vector<Path>& paths);

// Unpacks them into the store, and returns what they give. Throws if they do not fit the request
// or each other. A component that comes in a file of its own is added to `request`.
Pin read_user_files(Workspace& workspace, const Archives& archives, Request& request);

// What can be checked only once the release is known.
void check_user_cudnn(Workspace& workspace, const Pin& pin, const Platform& platform);

}  // namespace provision
