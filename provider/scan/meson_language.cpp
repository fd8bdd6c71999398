#include "scan/meson_language.hpp"

#include <fmt/format.h>

#include <utility>

#include "scan/meson_tokens.hpp"

namespace provision {
namespace {

// Bounds nested loops whose end we cannot determine.
constexpr size_t max_meson_statements = 200'000;
constexpr size_t longest_meson_text = 4096;
constexpr size_t longest_meson_list = 100'000;

void add_elements(MesonValue& list, const MesonValue& more, Tristate certainty) {
  list.is_disabler |= more.is_disabler && certainty == Tristate::yes;
  for (const auto& [text, own] : more.elements) {
    if (list.elements.size() < longest_meson_list)
      list.elements.push_back({text, both(own, certainty)});
  }
}

// The value of `condition ? first : second`.
MesonValue chosen_value(Tristate condition, const MesonValue& first, const MesonValue& second) {
  if (condition != Tristate::maybe) return condition == Tristate::yes ? first : second;
  MesonValue merged{{}, first.truth == second.truth ? first.truth : Tristate::maybe, first.is_list};
  add_elements(merged, first, Tristate::maybe);
  add_elements(merged, second, Tristate::maybe);
  return merged;
}

MesonValue sum_of(MesonValue left, const MesonValue& right, const char* between,
                  Tristate certainty) {
  if (left.text() && right.text() && certainty == Tristate::yes)
    return MesonValue::of_text(
        (*left.text() + between + *right.text()).substr(0, longest_meson_text));
  if (!left.is_list) return {};
  add_elements(left, right, certainty);
  return left;
}

Tristate is_element_of(const MesonValue& wanted, const MesonValue& list) {
  if (!wanted.text() || !list.is_list) return Tristate::maybe;
  Tristate found = Tristate::no;
  for (const auto& [text, certainty] : list.elements) {
    if (text == *wanted.text()) found = either(found, certainty);
  }
  return found;
}

Tristate are_equal(const MesonValue& left, const MesonValue& right) {
  if (left.text() && right.text()) return tristate_of(left.text() == right.text());
  if (left.truth == Tristate::maybe || right.truth == Tristate::maybe) return Tristate::maybe;
  return tristate_of(left.truth == right.truth);
}

// Replaces each @name@.
MesonValue formatted(const std::string& text, const std::map<std::string, MesonValue>& values) {
  std::string result = text;
  for (const std::string& name : split(text, "@")) {
    if (!values.contains(name)) continue;
    const MesonValue& value = values.at(name);
    const char* as_number = value.truth == Tristate::maybe ? "?"
                            : value.truth == Tristate::yes ? "1"
                                                           : "0";
    result = replace_all(result, fmt::format("@{}@", name), value.text().value_or(as_number))
                 .substr(0, longest_meson_text);
  }
  return MesonValue::of_text(result);
}

bool has_disabler(const MesonCall& call) {
  const auto disables = [](const MesonValue& value) { return value.is_disabler; };
  return call.name == "disabler" || call.object.is_disabler ||
         std::ranges::any_of(call.arguments, disables) ||
         std::ranges::any_of(call.keywords,
                             [&](const auto& entry) { return disables(entry.second); });
}

// Evaluates a method of a string or list. Returns nothing for any other call.
std::optional<MesonValue> value_of_method(const MesonCall& call) {
  const std::optional<std::string> text = call.object.text();
  if (call.name == "contains")
    return MesonValue::of_truth(is_element_of(call.argument(0), call.object));
  if (call.name == "keys" || call.name == "to_int") return call.object;
  if (call.name == "join_paths") {
    MesonValue path = call.argument(0);
    for (size_t at = 1; at < call.arguments.size(); ++at)
      path = sum_of(path, call.arguments[at], "/", Tristate::yes);
    return path;
  }
  if (text && call.name == "format") {
    std::map<std::string, MesonValue> values;
    for (const MesonValue& value : call.arguments)
      values.emplace(std::to_string(values.size()), value);
    return formatted(*text, values);
  }
  if (!text || call.name != "split") return std::nullopt;
  MesonValue list{.is_list = true};
  for (const std::string& word : split(*text, call.argument(0).text().value_or(" \n")))
    list.elements.push_back({word});
  return list;
}

// Evaluates while it parses. Unreached code is parsed too, but its calls are not made.
class MesonInterpreter {
 public:
  MesonInterpreter(std::string_view text, MesonScope& scope, Tristate is_reached)
      : tokens_(meson_tokens(text)), scope_(scope), is_reached_(is_reached) {}

  void run_file() {
    for (; at_ < tokens_.size(); ++at_) run_block();
  }

 private:
  using Kind = MesonToken::Kind;

  [[nodiscard]] bool is_at(std::string_view text, size_t ahead = 0) const {
    const size_t at = at_ + ahead;
    return at < tokens_.size() &&
           (tokens_[at].kind == Kind::word || tokens_[at].kind == Kind::sign) &&
           tokens_[at].text == text;
  }
  bool take(std::string_view text) { return is_at(text) && ++at_ != 0; }
  MesonToken take_token() {
    return at_ < tokens_.size() ? tokens_[at_++] : MesonToken{Kind::line_end};
  }

  template <typename Work>
  auto only_if(Tristate condition, const Work& work) {
    const Tristate before = std::exchange(is_reached_, both(is_reached_, condition));
    auto result = work();
    is_reached_ = before;
    return result;
  }

  // Returns whether execution reaches the end of the block.
  Tristate run_block() {
    Tristate goes_on = Tristate::yes;
    while (at_ < tokens_.size() && !is_at("elif") && !is_at("else") && !is_at("endif") &&
           !is_at("endforeach")) {
      if (++scope_.statements_run > max_meson_statements || depth_ > max_scan_depth) {
        at_ = tokens_.size();
        break;
      }
      ++depth_;
      goes_on = both(goes_on, only_if(goes_on, [&] { return run_statement(); }));
      --depth_;
    }
    return goes_on;
  }

  Tristate run_statement() {
    if (take("if")) return run_if();
    if (take("foreach")) return run_foreach();
    if (take("continue") || take("break") || take("subdir_done")) return Tristate::no;
    if (!is_at("=", 1) && !is_at("+=", 1)) {
      expression();
      return Tristate::yes;
    }
    const std::string name = take_token().text;
    const bool adds = take_token().text == "+=";
    const MesonValue value = expression();
    if (is_reached_ == Tristate::no) return Tristate::yes;
    const auto [variable, is_new] = scope_.variables.try_emplace(name, value);
    if (!is_new)
      variable->second = adds ? sum_of(std::move(variable->second), value, "", is_reached_)
                              : chosen_value(is_reached_, value, variable->second);
    return Tristate::yes;
  }

  Tristate run_if() {
    Tristate none_taken = Tristate::yes;
    Tristate leaves = Tristate::no;
    for (bool is_else = false; !is_else || is_at("else");) {
      is_else = take("else");
      const Tristate holds =
          is_else ? Tristate::yes : only_if(none_taken, [&] { return expression(); }).truth;
      const Tristate is_taken = both(none_taken, holds);
      leaves =
          either(leaves, both(is_taken, opposite(only_if(is_taken, [&] { return run_block(); }))));
      none_taken = both(none_taken, opposite(holds));
      if (!take("elif") && !is_at("else")) break;
    }
    take("endif");
    return opposite(leaves);
  }

  Tristate run_foreach() {
    const std::string name = take_token().text;
    // In a loop over a dictionary, both variables get all keys and all values.
    const std::string second_name = take(",") ? take_token().text : name;
    take(":");
    const MesonValue list = expression();
    const size_t start = at_;
    only_if(tristate_of(list.elements.empty() && !list.is_list), [&] {
      scope_.variables.erase(name);
      return run_block();
    });
    for (const auto& [text, certainty] : list.elements) {
      if (is_reached_ == Tristate::no) break;
      at_ = start;
      scope_.variables[name] = scope_.variables[second_name] = MesonValue::of_text(text);
      only_if(certainty, [&] { return run_block(); });
    }
    take("endforeach");
    return Tristate::yes;
  }

  MesonValue expression() {
    if (depth_ > max_scan_depth) return take_token(), MesonValue();
    ++depth_;
    MesonValue value = disjunction();
    if (take("?")) {
      const MesonValue first = only_if(value.truth, [&] { return expression(); });
      take(":");
      value = chosen_value(value.truth, first,
                           only_if(opposite(value.truth), [&] { return expression(); }));
    }
    --depth_;
    return value;
  }

  MesonValue disjunction() {
    MesonValue value = conjunction();
    while (take("or"))
      value = MesonValue::of_truth(
          either(value.truth, only_if(opposite(value.truth), [&] { return conjunction(); }).truth));
    return value;
  }

  MesonValue conjunction() {
    MesonValue value = comparison();
    while (take("and"))
      value = MesonValue::of_truth(
          both(value.truth, only_if(value.truth, [&] { return comparison(); }).truth));
    return value;
  }

  MesonValue comparison() {
    MesonValue left = sum();
    if (take("==")) return MesonValue::of_truth(are_equal(left, sum()));
    if (take("!=")) return MesonValue::of_truth(opposite(are_equal(left, sum())));
    if (take("in")) return MesonValue::of_truth(is_element_of(left, sum()));
    if (take("not") && take("in"))
      return MesonValue::of_truth(opposite(is_element_of(left, sum())));
    if (take("<") || take(">") || take("<=") || take(">=")) return sum(), MesonValue();
    return left;
  }

  MesonValue sum() {
    MesonValue value = negation();
    while (is_at("+") || is_at("/")) {
      const char* between = take_token().text == "/" ? "/" : "";
      const MesonValue right = negation();
      value = sum_of(std::move(value), right, between, Tristate::yes);
    }
    return value;
  }

  MesonValue negation() {
    const bool is_negated = take("not");
    MesonValue value = operand();
    while (is_at(".") || is_at("[")) {
      if (take(".")) {
        const std::string method = take_token().text;
        value = call(method, value);
      } else {
        take("[");
        take_arguments("]");
        value = chosen_value(Tristate::maybe, {value.elements}, {});
      }
    }
    return is_negated ? MesonValue::of_truth(opposite(value.truth)) : value;
  }

  MesonValue operand() {
    const auto [kind, text] = take_token();
    if (kind == Kind::string) return MesonValue::of_text(text);
    if (kind == Kind::format_string) return formatted(text, scope_.variables);
    if (text == "(") return take_arguments(")").argument(0);
    if (text == "[" || text == "{") {
      const MesonCall contents = take_arguments(text == "[" ? "]" : "}");
      MesonValue list{.is_list = true};
      for (const MesonValue& value : contents.arguments) add_elements(list, value, Tristate::yes);
      for (const auto& [key, value] : contents.keywords) {
        list.elements.push_back({key});
        add_elements(list, value, Tristate::yes);
      }
      return list;
    }
    if (kind != Kind::word) return {};
    if (text == "true" || text == "false") return MesonValue::of_truth(tristate_of(text == "true"));
    if (text == "0" || text == "1") return {{{text}}, tristate_of(text == "1")};
    if (is_at("(")) return call(text, {});
    const auto variable = scope_.variables.find(text);
    return variable == scope_.variables.end() ? MesonValue() : variable->second;
  }

  MesonCall take_arguments(std::string_view closer) {
    MesonCall call;
    while (at_ < tokens_.size() && !take(closer)) {
      if (take(",")) continue;
      if (is_at(":", 1)) {
        const std::string keyword = take_token().text;
        take(":");
        call.keywords[keyword] = expression();
      } else {
        call.arguments.push_back(expression());
      }
    }
    return call;
  }

  MesonValue call(const std::string& name, const MesonValue& object) {
    if (!take("(")) return {};
    MesonCall made = take_arguments(")");
    if (is_reached_ == Tristate::no) return {};
    made.name = name;
    made.object = object;
    made.is_reached = is_reached_;
    if (has_disabler(made)) return {.truth = Tristate::no, .is_disabler = true};
    if (const auto value = value_of_method(made)) return *value;
    return scope_.call(made);
  }

  std::vector<MesonToken> tokens_;
  MesonScope& scope_;
  Tristate is_reached_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<std::string> MesonValue::text() const {
  const bool is_one = !is_list && elements.size() == 1 && elements[0].certainty == Tristate::yes;
  return is_one ? std::optional(elements[0].text) : std::nullopt;
}

void run_meson(std::string_view text, MesonScope& scope, Tristate is_reached) {
  MesonInterpreter(text, scope, is_reached).run_file();
}

}  // namespace provision
