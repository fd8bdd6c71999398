#pragma once

// The values of CMake's variables, as far as reading can tell them. Two control characters, which
// no real value has, mark what it cannot.

#include <optional>

#include "base/text.hpp"
#include "scan/truth.hpp"

namespace provision {

// Stands for text that only running CMake would give.
inline const std::string unknown_text = "\x01";
// Goes before a list element that is there only if some unknown condition holds.
inline const std::string doubtful_mark = "\x02";

bool is_known_value(std::string_view value);
// `maybe` for a doubtful element.
Truth certainty_of(std::string_view element);
std::string without_doubt(std::string_view element);
// Marks each element, unless the certainty is `yes`.
std::string with_doubt(const std::string& list, Truth certainty);

// Without the empty ones.
Strings list_elements(std::string_view list);

// As `if(VARIABLE)` judges it.
Truth truth_of_value(const std::string& value);
std::string value_of_truth(Truth truth);

// What a variable holds after branches that each left one of these; nothing is "not defined".
std::optional<std::string> merged_value(const std::vector<std::optional<std::string>>& outcomes);

// Evaluates the generator expressions in a list.
std::string without_generator_expressions(std::string_view list, bool for_windows);

}  // namespace provision
