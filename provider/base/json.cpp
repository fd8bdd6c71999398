#include "base/json.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace provision {
namespace {

// The parser's own callback could count this, but takes quadratic time over wide objects.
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

std::string text_at(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : std::string();
}

}  // namespace provision
