#pragma once

// Extracts the preprocessor directives from a C, C++ or CUDA file, and evaluates their conditions.

#include <functional>
#include <optional>
#include <tuple>

#include "base/text.hpp"
#include "scan/truth.hpp"

namespace provision {

struct Directive {
  std::string name;  // as in "ifdef"
  std::string rest;

  bool operator==(const Directive&) const = default;
};

// Ignores text in comments and strings.
std::vector<Directive> directives_in(std::string_view source);

// The identifier that the text starts with.
std::string leading_identifier(std::string_view text);

struct Macro {
  Truth is_defined = Truth::no;
  std::optional<long> number{};  // nothing if its value is not a known number

  bool operator<(const Macro& other) const {
    return std::tie(is_defined, number) < std::tie(other.is_defined, other.number);
  }
};

// `value` is the text after the macro's name.
Macro macro_with_value(std::string_view value, Truth is_defined);

using MacroLookup = std::function<Macro(const std::string& name)>;

// Evaluates the condition of an #if.
Truth evaluate_c_condition(std::string_view condition, const MacroLookup& macros);

}  // namespace provision
