// Parses JSON within size limits, and writes it in a stable form.

#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace provision {

using Json = nlohmann::json;

constexpr size_t max_json_bytes = size_t{16} << 20;
constexpr int max_json_depth = 32;

// Parses an untrusted JSON object, within the limits above. `name` and `hint` are for the error.
Json parse_json(std::string_view text, const std::string& name, const std::string& hint);

// Indented, with sorted keys and a final newline.
std::string dump_json(const Json& value);

// Like dump_json, but a short list or object stays on one line. For files that people diff.
std::string dump_json_in_few_lines(const Json& value);

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// The text under `key`; empty if it is missing or of another type.
std::string text_at(const Json& object, const std::string& key);

}  // namespace provision
