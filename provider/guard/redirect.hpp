// Rewrites a compile or link command so that the pin is found first. Another toolkit's folder stays
// on the command line, after the pin's, because it may hold other things too.

#pragma once

#include "guard/classifier.hpp"
#include "guard/command_line.hpp"

namespace provision {

// Puts the pin's folders and files ahead of another toolkit's. A command that names none is
// unchanged.
Strings redirected(const FileClassifier& classifier, const Strings& words, const StepShape& shape);

// Splits -ccbin=PATH into two words for an nvcc behind a launcher. ccache can only match paths
// between checkouts if each is a word of its own.
Strings with_paths_as_separate_words(const PinRules& rules, const Strings& words);

// Puts the pin's libraries first in the run path, and that ahead of LD_LIBRARY_PATH.
Strings with_pins_run_path(const PinRules& rules, const Strings& words, const StepShape& shape);

// Makes the run path a DT_RPATH, which is searched before LD_LIBRARY_PATH.
Strings with_dt_rpath(Strings words, const StepShape& shape);

// Tells the linker where to find the pin's libraries and the driver's stubs when other libraries
// need them. This leaves no trace in the output.
Strings with_pins_indirect_libraries(const PinRules& rules, const Strings& words,
                                     const StepShape& shape);

// The objects and libraries that a link or an archiver reads, as far as its command line shows. A
// toolkit library that cannot be found is returned as a path in the root folder.
std::vector<Path> linked_files(const FileClassifier& classifier, const Strings& words);

}  // namespace provision
