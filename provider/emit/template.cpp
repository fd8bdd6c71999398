#include "emit/template.hpp"

#include "base/resource.hpp"

namespace provision {

std::string fill_template(const std::string& name, const StringMap& values) {
  std::string_view rest = resource("toolchains/templates/" + name);
  std::string text;
  for (size_t open = rest.find('@'); open != std::string_view::npos; open = rest.find('@')) {
    const size_t close = rest.find('@', open + 1);
    const std::string mark(rest.substr(open + 1, close - open - 1));
    text.append(rest.substr(0, open)).append(mark.empty() ? "@" : values.at(mark));
    rest.remove_prefix(close + 1);
  }
  return text.append(rest);
}

std::string meson_quote(std::string_view text) {
  // A machine file has no escapes, so an apostrophe needs the long form of a string.
  const std::string quote = has_text(text, "'") ? "'''" : "'";
  return quote + std::string(text) + quote;
}

std::string meson_list(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(meson_quote(word));
  return "[" + join(quoted) + "]";
}

}  // namespace provision
