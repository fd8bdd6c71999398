// Splits a file of Meson's language into tokens. It never fails: Meson itself will report what is
// malformed.

#pragma once

#include "base/text.hpp"

namespace provision {

struct MesonToken {
  enum class Kind { word, string, format_string, sign, line_end };

  Kind kind;
  std::string text{};

  bool operator==(const MesonToken&) const = default;
};

// A line does not end inside brackets.
std::vector<MesonToken> meson_tokens(std::string_view text);

}  // namespace provision
