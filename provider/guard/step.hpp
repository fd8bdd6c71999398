#pragma once

// Runs one step of a build so that the pin wins, and then judges what the step really used.

#include "guard/ownership.hpp"

namespace provision {

// Returns the step's exit status. Throws, and leaves no output, if it used another toolkit.
int run_guarded(const Ownership& ownership, Strings words);

// Throws if a file that a custom command made has anything of another toolkit.
void judge_output(const Ownership& ownership, const Path& output);

}  // namespace provision
