// Moves files that a user added or changed in one of our folders out of the way. They are never
// deleted.

#pragma once

#include "base/os.hpp"

namespace provision {

// Moves the paths to a new folder below <prefix folder>/set-aside/, and tells the user.
void set_aside(const std::vector<Path>& paths, const Path& prefix_folder);

// Removes the files at or below `copy` that have the same bytes at `original`. Returns whether any
// are left.
bool drop_duplicates(const Path& copy, const Path& original);

}  // namespace provision
