// Writes the guard program, its rules, and the scripts through which compilers call it.

#pragma once

#include "guard/rules.hpp"
#include "prefix/installation.hpp"

namespace provision {

// The rules for a toolkit that belongs to no project. It gets no guard, only an environment.
PinRules pin_rules_of(const Toolkit& toolkit);
// `blocking_headers` is the folder that write_blocking_headers returned.
PinRules pin_rules_of(const Installation& installation, const Path& blocking_headers);

void write_guard(const PinRules& rules, const Path& into);

}  // namespace provision
