#pragma once

// Puts the guard, its rules and the compilers' shims beside a toolkit.

#include "guard/rules.hpp"
#include "prefix/installation.hpp"

namespace provision {

// For a toolkit that no project has. It gets no guard.
PinRules pin_rules_of(const Toolkit& toolkit);
// `header_guards` is as write_header_guards returns it.
PinRules pin_rules_of(const Installation& installation, const Path& header_guards);

void write_guard(const PinRules& rules, const Path& into);

// A script for each compiler on PATH, which runs it through the guard that the environment names.
// They serve every pin, so that a build may remember their paths.
void write_compiler_shims(const Path& folder);

}  // namespace provision
