// The values of CMake variables during a scan. Two control characters, which no real value
// contains, mark what cannot be known without running CMake.

#pragma once

#include <optional>

#include "base/text.hpp"
#include "scan/tristate.hpp"

namespace provision {

// Stands for text that only running CMake would give.
inline const std::string unknown_text = "\x01";
// Precedes a list element that is only present if some unknown condition holds.
inline const std::string maybe_mark = "\x02";

bool is_known_value(std::string_view value);
// `maybe` for an element with the doubtful mark, and otherwise `yes`.
Tristate certainty_of(std::string_view element);
std::string without_maybe_mark(std::string_view element);
// Marks each element as doubtful, unless the certainty is `yes`.
std::string with_maybe_marks(const std::string& list, Tristate certainty);

// Splits a CMake list, and drops the empty elements.
Strings list_elements(std::string_view list);

// The result of `if(VARIABLE)` for that value.
Tristate truth_of_value(const std::string& value);
std::string value_of_truth(Tristate truth);

// The value of a variable after branches that each left one of these outcomes. An empty optional
// means "not defined".
std::optional<std::string> merged_value(const std::vector<std::optional<std::string>>& outcomes);

// Evaluates the generator expressions in a list.
std::string without_generator_expressions(std::string_view list, bool for_windows);

}  // namespace provision
