#include "scan/cmake_values.hpp"

#include <set>

namespace provision {
namespace {

std::string only_if(Tristate condition, const std::string& list) {
  return condition == Tristate::no ? "" : with_maybe_marks(list, condition);
}

// The value of $<name:arguments>.
std::string generator_value(const std::string& name, const Strings& arguments, bool for_windows) {
  std::string whole = join(arguments, ",");
  if (contains(Strings{"0", "1"}, name) || !is_known_value(name))
    return only_if(truth_of_value(name), whole);
  if (contains(Strings{"BUILD_INTERFACE", "BUILD_LOCAL_INTERFACE", "LINK_ONLY"}, name))
    return whole;
  if (name == "INSTALL_INTERFACE") return {};
  if (arguments.empty()) return unknown_text;
  if (name == "TARGET_NAME_IF_EXISTS") return with_maybe_marks(whole, Tristate::maybe);
  if (name == "LINK_LIBRARY") return join({arguments.begin() + 1, arguments.end()}, ";");
  if (name == "COMPILE_LANGUAGE" || name == "LINK_LANGUAGE") return "1";
  if (name == "PLATFORM_ID")
    return value_of_truth(tristate_of(contains(arguments, for_windows ? "Windows" : "Linux")));
  if (name == "BOOL") return value_of_truth(truth_of_value(whole));
  if (name == "NOT") return value_of_truth(opposite(truth_of_value(whole)));
  if (name == "STREQUAL" && is_known_value(whole))
    return value_of_truth(tristate_of(arguments.front() == arguments.back()));
  if (name == "IF" && arguments.size() == 3) {
    const Tristate condition = truth_of_value(arguments[0]);
    return only_if(condition, arguments[1]) + (condition == Tristate::maybe ? ";" : "") +
           only_if(opposite(condition), arguments[2]);
  }
  if (name != "AND" && name != "OR") return unknown_text;
  Tristate result = tristate_of(name == "AND");
  for (const std::string& argument : arguments)
    result = (name == "AND" ? both : either)(result, truth_of_value(argument));
  return value_of_truth(result);
}

// Takes the text up to one of the stops, with the expressions in it evaluated.
std::string take_evaluated(std::string_view& rest, std::string_view stops, bool for_windows,
                           int depth) {
  std::string text;
  while (!rest.empty() && stops.find(rest.front()) == std::string_view::npos) {
    if (!rest.starts_with("$<") || depth == max_scan_depth) {
      text += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(2);
    const std::string name = take_evaluated(rest, ":>", for_windows, depth + 1);
    Strings arguments;
    while (!rest.empty() && rest.front() != '>') {
      rest.remove_prefix(1);
      arguments.push_back(take_evaluated(rest, ",>", for_windows, depth + 1));
    }
    if (!rest.empty()) rest.remove_prefix(1);
    text += generator_value(name, arguments, for_windows);
  }
  return text;
}

// The length of the shortest list, if all the others start with it. Otherwise 0.
size_t length_of_shared_elements(const std::vector<std::optional<std::string>>& lists) {
  const std::optional<std::string>& shortest = *std::ranges::min_element(lists);
  const bool is_shared =
      shortest && std::ranges::all_of(lists, [&](const auto& list) {
        return list->starts_with(*shortest) &&
               (list->size() == shortest->size() || (*list)[shortest->size()] == ';');
      });
  return is_shared ? shortest->size() : 0;
}

}  // namespace

bool is_known_value(std::string_view value) {
  return !has_text(value, unknown_text) && !has_text(value, maybe_mark);
}

Tristate certainty_of(std::string_view element) {
  return has_text(element, maybe_mark) ? Tristate::maybe : Tristate::yes;
}

std::string without_maybe_mark(std::string_view element) {
  return replace_all(element, maybe_mark, "");
}

std::string with_maybe_marks(const std::string& list, Tristate certainty) {
  if (certainty == Tristate::yes) return list;
  Strings elements = list_elements(without_maybe_mark(list));
  for (std::string& element : elements) element.insert(0, maybe_mark);
  return join(elements, ";");
}

Strings list_elements(std::string_view list) { return split(list, ";"); }

Tristate truth_of_value(const std::string& value) {
  if (!is_known_value(value)) return Tristate::maybe;
  constexpr size_t longest_constant = 8;
  if (value.size() > longest_constant) return tristate_of(!value.ends_with("-NOTFOUND"));
  return tristate_of(
      !contains(Strings{"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}, upper(value)));
}

std::string value_of_truth(Tristate truth) {
  return truth == Tristate::maybe ? unknown_text : truth == Tristate::yes ? "1" : "0";
}

std::optional<std::string> merged_value(const std::vector<std::optional<std::string>>& outcomes) {
  const auto is_false = [](const auto& value) {
    return truth_of_value(value.value_or("")) == Tristate::no;
  };
  if (std::equal(outcomes.begin() + 1, outcomes.end(), outcomes.begin()) ||
      std::ranges::all_of(outcomes, is_false))
    return *std::ranges::max_element(outcomes);
  // Usually a branch has only appended, so the common start need not be split into elements.
  const size_t shared = length_of_shared_elements(outcomes);
  Strings merged;
  std::map<std::string, size_t> sure_in;
  for (const std::optional<std::string>& outcome : outcomes) {
    std::set<std::string> seen;
    for (const std::string& element :
         list_elements(outcome ? std::string_view(*outcome).substr(shared) : "")) {
      const auto [count, is_new] = sure_in.try_emplace(without_maybe_mark(element), 0);
      if (is_new) merged.push_back(count->first);
      if (certainty_of(element) == Tristate::yes && seen.insert(element).second) ++count->second;
    }
  }
  for (std::string& element : merged) {
    if (sure_in.at(element) != outcomes.size()) element.insert(0, maybe_mark);
  }
  if (shared != 0) merged.insert(merged.begin(), outcomes.front().value_or("").substr(0, shared));
  return join(merged, ";");
}

std::string without_generator_expressions(std::string_view list, bool for_windows) {
  return take_evaluated(list, "", for_windows, 0);
}

}  // namespace provision
