#pragma once

// Rewrites a command so that the pin wins. Another toolkit's folder stays on it, behind the pin's,
// as it may hold other things too.

#include "guard/command_line.hpp"
#include "guard/ownership.hpp"

namespace provision {

// Unchanged if it names nothing of another toolkit.
Strings redirected(const Ownership& ownership, const Strings& words, const StepShape& shape);

// For an nvcc behind a launcher. ccache sees that two checkouts mean the same file only if its path
// is a word of its own, and CMake writes -ccbin=PATH.
Strings with_paths_apart(const PinRules& rules, const Strings& words);

// With the pin's libraries first in the run path, ahead of LD_LIBRARY_PATH.
Strings with_pins_run_path(const PinRules& rules, const Strings& words, const StepShape& shape);

// With its own run path ahead of LD_LIBRARY_PATH.
Strings with_unyielding_run_path(Strings words, const StepShape& shape);

// With the places of the pin's libraries and of the driver's stubs, for the libraries that need
// them in turn. Nothing of this stays in the output.
Strings with_pins_indirect_libraries(const PinRules& rules, const Strings& words,
                                     const StepShape& shape);

// The objects and libraries that a link or an archiver reads, as far as its words tell. A toolkit's
// library that is in none of its folders is given as a path in the root folder.
std::vector<Path> linked_files(const Ownership& ownership, const Strings& words);

}  // namespace provision
