#pragma once

// The files that a build file names by a pattern.

#include "base/os.hpp"

namespace provision {

// `?` and `[...]` count as `*`. Only below `limit` are folders entered without end, as a pattern
// whose variable we have misread may start at the root of the machine.
Strings files_matching(const Path& pattern, bool is_recursive, const Path& limit);

}  // namespace provision
