// Extracts the preprocessor directives from a C, C++ or CUDA file, and evaluates their conditions.

#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "base/text.hpp"
#include "scan/tristate.hpp"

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
  Tristate is_defined = Tristate::no;
  std::optional<long> number{};  // nothing if its value is not a known number

  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): a clang-tidy bug
  auto operator<=>(const Macro&) const = default;
};

// `value` is the text after the macro's name.
Macro macro_with_value(std::string_view value, Tristate is_defined);

using MacroLookup = std::function<Macro(const std::string& name)>;

// Evaluates the condition of an #if.
Tristate evaluate_c_condition(std::string_view condition, const MacroLookup& macros);

}  // namespace provision
