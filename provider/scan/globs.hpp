// Expands the file patterns in a project's build files.

#pragma once

#include "base/os.hpp"

namespace provision {

// `?` and `[...]` are treated as `*`. Recursion only happens below `limit`, because a pattern with
// a misread variable could start at the root folder.
Strings files_matching(const Path& pattern, bool is_recursive, const Path& limit);

}  // namespace provision
