#pragma once

#include "base/os.hpp"

namespace provision {

struct Repairs {
  Strings changes;
  Strings problems;  // what only the user can put right
};

// Mends the library links and modes of a toolkit that was installed by hand. No file goes whose
// bytes are not kept elsewhere in the folder.
Repairs repair_toolkit(const Path& root, bool dry_run);

}  // namespace provision
