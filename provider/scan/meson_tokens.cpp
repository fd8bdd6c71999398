#include "scan/meson_tokens.hpp"

#include "scan/directives.hpp"

namespace provision {
namespace {

std::string take_meson_string(std::string_view& rest) {
  const std::string_view quote = rest.starts_with("'''") ? "'''" : "'";
  rest.remove_prefix(quote.size());
  std::string text;
  for (; !rest.empty() && !rest.starts_with(quote); rest.remove_prefix(1)) {
    if (quote.size() == 1 && rest.front() == '\\' && rest.size() > 1) rest.remove_prefix(1);
    text += rest.front();
  }
  rest.remove_prefix(std::min(quote.size(), rest.size()));
  return text;
}

}  // namespace

std::vector<MesonToken> meson_tokens(std::string_view text) {
  using Kind = MesonToken::Kind;
  std::vector<MesonToken> tokens;
  int open_brackets = 0;
  while (!text.empty()) {
    const bool has_format_mark = text.starts_with("f'");
    if (has_format_mark) text.remove_prefix(1);
    const std::string_view first = text.substr(0, 1);
    size_t length = 1;
    if (first == "'") {
      tokens.push_back(
          {has_format_mark ? Kind::format_string : Kind::string, take_meson_string(text)});
      length = 0;
    } else if (first == "#") {
      length = text.find('\n');
    } else if (first == "\\") {
      length = std::min(text.find('\n'), text.size()) + 1;
    } else if (first == "\n") {
      if (open_brackets <= 0) tokens.push_back({Kind::line_end});
    } else if (const std::string word = leading_identifier(text); !word.empty()) {
      tokens.push_back({Kind::word, word});
      length = word.size();
    } else if (!has_text(" \t\r", first)) {
      length = has_text("=!<>+", first) && text.substr(1).starts_with('=') ? 2 : 1;
      tokens.push_back({Kind::sign, std::string(text.substr(0, length))});
      open_brackets +=
          static_cast<int>(has_text("([{", first)) - static_cast<int>(has_text(")]}", first));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  tokens.push_back({Kind::line_end});
  return tokens;
}

}  // namespace provision
