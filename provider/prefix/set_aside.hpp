#pragma once

// What a user has put or changed in a place of ours is moved out of the way, never deleted.

#include "base/os.hpp"

namespace provision {

// Moves files and folders to the same paths below <prefix folder>/set-aside/, and says where.
void set_aside(const std::vector<Path>& paths, const Path& prefix_folder);

// Removes what is at `copy` as far as `original` has the same bytes. Returns whether any is left.
bool drop_duplicates(const Path& copy, const Path& original);

}  // namespace provision
