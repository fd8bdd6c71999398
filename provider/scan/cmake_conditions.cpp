#include "scan/cmake_conditions.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/version.hpp"

namespace provision {
namespace {

// Evaluates only simple regular expressions: alternatives with dots, anchors and `.*`, optionally
// in one pair of brackets.
Tristate matches_plain_pattern(const std::string& text, std::string pattern) {
  std::string start;
  std::string end;
  if (glob_match_any({"(*)", "^(*)", "(*)$", "^(*)$"}, pattern)) {
    start = pattern.substr(0, pattern.find('('));
    end = pattern.substr(pattern.rfind(')') + 1);
    pattern = pattern.substr(start.size() + 1, pattern.size() - start.size() - end.size() - 2);
  }
  pattern = replace_all(replace_all(pattern, "\\.", "."), ".*", "\n");
  if (pattern.empty() || pattern.find_first_of("()[]*+?\\") != std::string::npos)
    return Tristate::maybe;
  Tristate result = Tristate::no;
  for (const std::string& word : split(replace_all(pattern, "\n", "*"), "|")) {
    const std::string glob = fmt::format("*{}{}{}*", start, word, end);
    const std::string anchored = "^" + text + "$";
    if (glob_match(glob, anchored)) return Tristate::yes;
    // A dot may stand for any character.
    if (glob_match(replace_all(glob, ".", "*"), anchored) && !has_text(text, "."))
      result = Tristate::maybe;
  }
  return result;
}

// For EQUAL, VERSION_LESS and the like. Whole numbers compare as versions do.
Tristate compare_numbers(const std::string& left, const std::string& test,
                         const std::string& right) {
  const Version first = Version::leading(left);
  const Version second = Version::leading(right);
  if (!test.starts_with("VERSION_") && (first.empty() || second.empty())) return Tristate::no;
  for (size_t at = 0; at < std::max(first.size(), second.size()); ++at) {
    if (first.part(at) != second.part(at))
      return tristate_of(has_text(test, first.part(at) < second.part(at) ? "LESS" : "GREATER"));
  }
  return tristate_of(test.ends_with("EQUAL"));
}

class CMakeConditionParser {
 public:
  CMakeConditionParser(const std::vector<CMakeWord>& words, const CMakeVariables& variables,
                       const TargetLookup& has_target)
      : words_(words), variables_(variables), has_target_(has_target) {}

  Tristate whole() {
    const Tristate result = chain(0);
    return at_ < words_.size() ? Tristate::maybe : result;
  }

 private:
  [[nodiscard]] bool is_at(const Strings& patterns) const {
    return at_ < words_.size() && !words_[at_].is_quoted &&
           glob_match_any(patterns, words_[at_].text);
  }
  CMakeWord take() { return at_ < words_.size() ? words_[at_++] : CMakeWord{"", true}; }

  // AND and OR have the same precedence in CMake.
  Tristate chain(int depth) {
    Tristate result = negation(depth);
    while (is_at({"AND", "OR"})) {
      const auto combine = take().text == "AND" ? both : either;
      result = combine(result, negation(depth));
    }
    return result;
  }

  Tristate negation(int depth) {
    if (depth > max_scan_depth) return Tristate::maybe;
    if (!is_at({"NOT", "("})) return test();
    if (take().text == "NOT") return opposite(negation(depth + 1));
    const Tristate result = chain(depth + 1);
    take();
    return result;
  }

  Tristate test() {
    if (is_at({"DEFINED", "TARGET", "EXISTS", "COMMAND", "POLICY", "TEST", "IS_DIRECTORY",
               "IS_ABSOLUTE", "IS_SYMLINK"})) {
      const std::string name = take().text;
      return unary_test(name, take().text);
    }
    const CMakeWord left = take();
    if (!is_at({"STREQUAL", "MATCHES", "IN_LIST", "EQUAL", "LESS*", "GREATER*", "VERSION_*"}))
      return truth_of_word(left);
    const std::string name = take().text;
    const CMakeWord right = take();
    return binary_test(value_of(left), name, name == "MATCHES" ? right.text : value_of(right));
  }

  [[nodiscard]] std::string value_of(const CMakeWord& word) const {
    return word.is_quoted ? word.text : variables_.find(word.text).value_or(word.text);
  }

  [[nodiscard]] Tristate truth_of_word(const CMakeWord& word) const {
    if (!is_known_value(word.text)) return Tristate::maybe;
    if (contains(Strings{"ON", "YES", "TRUE", "Y"}, upper(word.text)) || Version::parse(word.text))
      return truth_of_value(word.text);
    return word.is_quoted ? Tristate::no : truth_of_value(variables_.get(word.text));
  }

  [[nodiscard]] Tristate unary_test(const std::string& name, const std::string& subject) const {
    if (!is_known_value(subject)) return Tristate::maybe;
    if (name == "TARGET") return has_target_(subject);
    if (name == "IS_ABSOLUTE") return tristate_of(Path(subject).is_absolute());
    // A missing file may still be created during configure.
    if (name == "EXISTS" || name == "IS_DIRECTORY")
      return is_folder(subject) || (name == "EXISTS" && is_file(subject)) ? Tristate::yes
                                                                          : Tristate::maybe;
    if (name != "DEFINED") return Tristate::maybe;
    if (subject.starts_with("ENV{"))
      return tristate_of(!os::env(text_after(subject, "{", "}")).empty());
    const auto value =
        subject.starts_with("CACHE{")
            ? variables_.find_in(CMakeVariables::Storage::cache, text_after(subject, "{", "}"))
            : variables_.find(subject);
    return !value ? Tristate::no : is_known_value(*value) ? Tristate::yes : Tristate::maybe;
  }

  static Tristate binary_test(const std::string& left, const std::string& name,
                              const std::string& right) {
    if (!is_known_value(left) || has_text(right, unknown_text)) return Tristate::maybe;
    if (name == "IN_LIST") {
      const Strings elements = list_elements(right);
      return contains(elements, maybe_mark + left) ? Tristate::maybe
                                                   : tristate_of(contains(elements, left));
    }
    if (!is_known_value(right)) return Tristate::maybe;
    if (name == "STREQUAL") return tristate_of(left == right);
    return name == "MATCHES" ? matches_plain_pattern(left, right)
                             : compare_numbers(left, name, right);
  }

  const std::vector<CMakeWord>& words_;
  const CMakeVariables& variables_;
  const TargetLookup& has_target_;
  size_t at_ = 0;
};

}  // namespace

Tristate evaluate_cmake_condition(const std::vector<CMakeWord>& words,
                                  const CMakeVariables& variables, const TargetLookup& has_target) {
  return CMakeConditionParser(words, variables, has_target).whole();
}

}  // namespace provision
