// Runs one step of a build with the pin in front, and then checks what the step really used.

#pragma once

#include "guard/classifier.hpp"

namespace provision {

// Returns the step's exit status. If the step used another toolkit, this deletes its output and
// throws.
int run_guarded(const FileClassifier& classifier, Strings words);

// Throws if a file that a custom command made contains or loads a part of another toolkit.
void check_output(const FileClassifier& classifier, const Path& output);

}  // namespace provision
