// Three-valued logic for the conditions in a project's files. We do not run those files, so a
// condition may be unknown.

#pragma once

#include <algorithm>

namespace provision {

enum class Tristate { no, maybe, yes };

constexpr Tristate tristate_of(bool value) { return value ? Tristate::yes : Tristate::no; }
constexpr Tristate both(Tristate left, Tristate right) { return std::min(left, right); }
constexpr Tristate either(Tristate left, Tristate right) { return std::max(left, right); }
constexpr Tristate opposite(Tristate value) {
  return value == Tristate::maybe ? value : tristate_of(value == Tristate::no);
}

// Blocks, calls and brackets that are nested deeper than this are skipped.
constexpr int max_scan_depth = 100;

}  // namespace provision
