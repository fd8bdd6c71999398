#pragma once

// Puts the guard, its rules, and the scripts through which compilers reach it beside a toolkit.

#include "guard/rules.hpp"
#include "prefix/installation.hpp"

namespace provision {

// For a toolkit that no project has. It gets no guard.
PinRules pin_rules_of(const Toolkit& toolkit);
// `header_guards` is as write_header_guards returns it.
PinRules pin_rules_of(const Installation& installation, const Path& header_guards);

void write_guard(const PinRules& rules, const Path& into);

}  // namespace provision
