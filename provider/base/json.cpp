#include "base/json.hpp"

#include <fmt/format.h>

#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace provision {
namespace {

// The parser's callback could count the depth too, but it takes quadratic time on wide objects.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= max_json_depth; ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
  return depth > max_json_depth;
}

// Without an `indent`, everything goes on one line.
std::string format_compactly(const Json& value, const std::optional<std::string>& indent) {
  if (!value.is_structured() || value.empty())
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  constexpr size_t short_line = 100;
  if (indent && !indent->empty()) {
    if (std::string line = format_compactly(value, std::nullopt); line.size() <= short_line)
      return line;
  }
  const auto inner = indent ? std::optional(*indent + "  ") : std::nullopt;
  Strings items;
  for (const auto& [key, item] : value.items())
    items.push_back((value.is_object() ? Json(key).dump() + ": " : "") +
                    format_compactly(item, inner));
  const std::string body =
      indent ? "\n" + *inner + join(items, ",\n" + *inner) + "\n" + *indent : join(items);
  return value.is_object() ? "{" + body + "}" : "[" + body + "]";
}

}  // namespace

Json parse_json(std::string_view text, const std::string& name, const std::string& hint) {
  const auto unreadable = [&](const std::string& cause) {
    return Error("cannot read " + name, cause, hint);
  };
  if (text.size() > max_json_bytes) {
    throw unreadable("it is larger than the limit of " + human_size(max_json_bytes));
  }
  if (looks_like_web_page(text)) {
    throw unreadable("it is a web page, such as a login form or a proxy's error");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw unreadable("it was saved as UTF-16, and must be UTF-8");
  }
  if (nests_too_deeply(text)) {
    throw unreadable(fmt::format("its nesting is deeper than the limit of {}", max_json_depth));
  }
  try {
    Json value = Json::parse(text);
    if (!value.is_object()) throw unreadable("it is not a JSON object");
    return value;
  } catch (const Json::exception& problem) {
    throw unreadable("it is not valid JSON: " +
                     text_after(problem.what(), "] ", "\n").substr(0, 200));
  }
}

std::string dump_json(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string dump_json_in_few_lines(const Json& value) { return format_compactly(value, "") + "\n"; }

std::string text_at(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : std::string();
}

}  // namespace provision
