#include "scan/directives.hpp"

#include <charconv>

#include "scan/uses.hpp"

namespace provision {
namespace {

bool is_identifier_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

size_t end_of(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

// `at` is the index of the opening quote. An unclosed literal ends with its line.
size_t end_of_literal(std::string_view text, size_t at) {
  const char quote = text[at];
  constexpr size_t longest_delimiter = 16;
  const size_t bracket = text.substr(at, longest_delimiter + 2).find('(');
  if (quote == '"' && at > 0 && text[at - 1] == 'R' && bracket != std::string_view::npos)
    return end_of(text, ")" + std::string(text.substr(at + 1, bracket - 1)) + "\"", at + bracket);
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::min(at, text.size());
}

// Returns the next line, with continuations joined and comments removed, and advances `at`.
std::string take_logical_line(std::string_view text, size_t& at) {
  std::string line;
  while (at < text.size() && text[at] != '\n') {
    const size_t special = std::min(text.find_first_of("\n\\/\"'", at), text.size());
    line += text.substr(at, special - at);
    at = special;
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      at = end_of(text, "\n", at);
    } else if (rest.starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("/*")) {
      at = end_of(text, "*/", at + 2);
      line += ' ';
    } else if (rest.starts_with('"') || rest.starts_with('\'')) {
      at = end_of_literal(text, at);
      line += rest.substr(0, at - special);
    } else if (!rest.empty() && rest.front() != '\n') {
      line += text[at++];
    }
  }
  ++at;
  return line;
}

using Number = std::optional<long>;

Tristate truth_of_number(Number number) {
  return number ? tristate_of(*number != 0) : Tristate::maybe;
}

Number number_of(Tristate truth) {
  return truth == Tristate::maybe ? Number() : Number(truth == Tristate::yes ? 1 : 0);
}

Number leading_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  if (is_hexadecimal) text.remove_prefix(2);
  long number = 0;
  const auto [end, problem] =
      std::from_chars(text.data(), text.data() + text.size(), number, is_hexadecimal ? 16 : 10);
  const std::string_view ending = text.substr(static_cast<size_t>(end - text.data()));
  return problem == std::errc() && ending.find_first_not_of("uUlL") == std::string_view::npos
             ? Number(number)
             : Number();
}

// Evaluates logic and comparisons. The result of arithmetic is treated as unknown.
class CConditionParser {
 public:
  CConditionParser(std::string_view text, const MacroLookup& macros)
      : rest_(text), macros_(macros) {}

  Tristate whole() {
    const Number value = disjunction();
    return trim(rest_).empty() ? truth_of_number(value) : Tristate::maybe;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string take_word() {
    take("");
    std::string word = leading_identifier(rest_);
    rest_.remove_prefix(word.size());
    return word;
  }

  // Call this after the opening bracket.
  std::string take_arguments() {
    size_t end = 0;
    for (int open = 1; end < rest_.size() && open > 0; ++end)
      open += static_cast<int>(rest_[end] == '(') - static_cast<int>(rest_[end] == ')');
    std::string arguments(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return arguments;
  }

  Number disjunction() {
    Number value = conjunction();
    while (take("||"))
      value = number_of(either(truth_of_number(value), truth_of_number(conjunction())));
    return value;
  }

  Number conjunction() {
    Number value = comparison();
    while (take("&&"))
      value = number_of(both(truth_of_number(value), truth_of_number(comparison())));
    return value;
  }

  Number comparison() {
    const Number left = arithmetic();
    for (const std::string_view sign : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!take(sign)) continue;
      const Number right = arithmetic();
      if (!left || !right) return {};
      if (sign == "!=") return number_of(tristate_of(*left != *right));
      const char* relation = *left < *right ? "<" : *left > *right ? ">" : "=";
      return number_of(tristate_of(has_text(sign, relation)));
    }
    return left;
  }

  Number arithmetic() {
    Number value = operand();
    while (take("+") || take("-") || take("*") || take("/")) {
      operand();
      value.reset();
    }
    return value;
  }

  Number operand() {
    if (depth_ == max_scan_depth) return {};
    ++depth_;
    Number value;
    if (take("!")) {
      value = number_of(opposite(truth_of_number(operand())));
    } else if (take("(")) {
      value = disjunction();
      take(")");
    } else {
      value = value_of_word(take_word());
    }
    --depth_;
    return value;
  }

  Number value_of_word(const std::string& word) {
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word.front())) != 0)
      return leading_number(word);
    if (word == "defined")
      return number_of(
          macros_(take("(") ? leading_identifier(trim(take_arguments())) : take_word()).is_defined);
    if (take("(")) {
      const Strings names = split(take_arguments(), "<>\")");
      // A header that is tested with __has_include is optional.
      const bool asks_for_component =
          word == "__has_include" && !names.empty() && !component_of_header(names.front()).empty();
      return asks_for_component ? Number(0) : Number();
    }
    if (word == "true") return 1;
    const Macro macro = macros_(word);
    return macro.is_defined == Tristate::no    ? Number(0)
           : macro.is_defined == Tristate::yes ? macro.number
                                               : Number();
  }

  std::string_view rest_;
  const MacroLookup& macros_;
  int depth_ = 0;
};

}  // namespace

std::string leading_identifier(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), is_identifier_character)};
}

std::vector<Directive> directives_in(std::string_view source) {
  std::vector<Directive> directives;
  for (size_t at = 0; at < source.size();) {
    const std::string line = take_logical_line(source, at);
    const size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] != '#') continue;
    const std::string text = trim(std::string_view(line).substr(start + 1));
    const std::string name = leading_identifier(text);
    directives.push_back({name, trim(std::string_view(text).substr(name.size()))});
  }
  return directives;
}

Macro macro_with_value(std::string_view value, Tristate is_defined) {
  return {is_defined, leading_number(trim(value))};
}

Tristate evaluate_c_condition(std::string_view condition, const MacroLookup& macros) {
  return CConditionParser(condition, macros).whole();
}

}  // namespace provision
