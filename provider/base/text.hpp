// Small string and container helpers.

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace provision {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

// Splits at any of the separators, trims the pieces and drops the empty ones.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator = ", ");
std::string trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool has_text(std::string_view text, std::string_view part);

bool starts_with_any(std::string_view text, const Strings& prefixes);
// The trimmed text between the first `open` and the next character of `closers` (or the end). Empty
// if `open` does not occur.
std::string text_after(std::string_view text, std::string_view open, std::string_view closers);
std::string last_lines(std::string_view text, size_t count);

// `*` matches any run of characters. No other character is special.
bool glob_match(std::string_view pattern, std::string_view text);
bool glob_match_any(const Strings& patterns, std::string_view text);

size_t edit_distance(std::string_view left, std::string_view right);
std::string nearest(std::string_view word, const Strings& known);

std::string human_size(uint64_t bytes);
bool looks_like_web_page(std::string_view start);

// Hides the user and password of every URL in the text.
std::string redact(std::string_view text);

// Sixteen hexadecimal digits.
std::string random_id();

// Quotes text as one CMake argument.
std::string cmake_quote(std::string_view text);

// Quotes text as one word for a POSIX shell.
std::string shell_quote(std::string_view word);

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename Value>
void append(std::vector<Value>& to, const std::vector<Value>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

inline void add_once(Strings& to, const std::string& value) {
  if (!contains(to, value)) to.push_back(value);
}

}  // namespace provision
