#pragma once

// Three-valued logic for the conditions in a project's files. We do not run those files, so a
// condition may be unknown.

#include <algorithm>

namespace provision {

enum class Truth { no, maybe, yes };

constexpr Truth truth_of(bool value) { return value ? Truth::yes : Truth::no; }
constexpr Truth both(Truth left, Truth right) { return std::min(left, right); }
constexpr Truth either(Truth left, Truth right) { return std::max(left, right); }
constexpr Truth opposite(Truth value) {
  return value == Truth::maybe ? value : truth_of(value == Truth::no);
}

// Blocks, calls and brackets that are nested deeper than this are skipped.
constexpr int max_scan_depth = 100;

}  // namespace provision
