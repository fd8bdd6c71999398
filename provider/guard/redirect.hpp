#pragma once

// Rewrites a command so that the pin wins. Another toolkit's folder stays on it, behind the pin's,
// as it may hold other things too.

#include "guard/command_line.hpp"
#include "guard/ownership.hpp"

namespace provision {

// Unchanged if it names nothing of another toolkit.
Strings redirected(const Ownership& ownership, const Strings& words, const StepShape& shape);

// With the pin's libraries first in the run path, ahead of LD_LIBRARY_PATH.
Strings with_pins_run_path(const PinRules& rules, const Strings& words, const StepShape& shape);

// The objects and libraries that a link or an archiver reads, as far as its words tell. A toolkit's
// library that is in none of its folders is given as a path in the root folder.
std::vector<Path> linked_files(const Ownership& ownership, const Strings& words);

}  // namespace provision
