#include "scan/cmake_assignments.hpp"

#include "base/files.hpp"
#include "base/version.hpp"
#include "scan/cmake_conditions.hpp"
#include "scan/globs.hpp"

namespace provision {
namespace {

using Storage = CMakeVariables::Storage;

void assign_set(const Strings& arguments, CMakeVariables& variables) {
  const std::string& name = arguments.front();
  const auto end = std::find_if(arguments.begin() + 1, arguments.end(), [](const auto& word) {
    return word == "CACHE" || word == "PARENT_SCOPE";
  });
  const std::string value = join({arguments.begin() + 1, end}, ";");
  if (end == arguments.end() || *end == "PARENT_SCOPE") {
    variables.set(name, end == arguments.begin() + 1 ? CMakeVariables::Value() : value,
                  end == arguments.end() ? Storage::scope : Storage::parent_scope);
  } else if (arguments.back() == "FORCE" || contains(arguments, "INTERNAL") ||
             !variables.find_in(Storage::cache, name)) {
    variables.set(name, value, Storage::cache);
  }
}

void assign_option(const Strings& arguments, CMakeVariables& variables) {
  if (!variables.find_in(Storage::cache, arguments.front()))
    variables.set(arguments.front(), arguments.size() > 2 ? list_from(arguments, 2) : "OFF",
                  Storage::cache);
}

void assign_dependent_option(const Strings& arguments, CMakeVariables& variables) {
  constexpr size_t condition_at = 3;
  if (arguments.size() < condition_at + 2) return;
  Tristate is_offered = Tristate::yes;
  for (const std::string& condition : list_elements(arguments[condition_at])) {
    for (const CMakeCommand& parsed : parse_cmake("if(" + condition + ")")) {
      is_offered = both(
          is_offered, evaluate_cmake_condition(variables.words_of(parsed), variables,
                                               [](const std::string&) { return Tristate::maybe; }));
    }
  }
  const std::string chosen = variables.find(arguments[0]).value_or(arguments[2]);
  variables.set(arguments[0], is_offered == Tristate::maybe
                                  ? merged_value({chosen, arguments.back()})
                              : is_offered == Tristate::yes ? chosen
                                                            : arguments.back());
}

void assign_list(const Strings& arguments, CMakeVariables& variables) {
  const std::string& action = arguments[0];
  if (contains(Strings{"LENGTH", "GET", "JOIN", "SUBLIST", "FIND"}, action))
    return variables.set(arguments.back(), unknown_text);
  const std::string before = variables.get(arguments[1]);
  const std::string more = list_from(arguments, 2);
  if (contains(Strings{"APPEND", "PREPEND", "INSERT"}, action))
    return variables.set(arguments[1], before.empty() ? more : before + ";" + more);
  Strings elements = list_elements(before);
  const std::string output = argument_after(arguments, "OUTPUT_VARIABLE");
  if (action == "REMOVE_ITEM") {
    const Strings removed = list_elements(more);
    std::erase_if(elements,
                  [&](const auto& item) { return contains(removed, without_maybe_mark(item)); });
  } else if (action == "TRANSFORM" && arguments.size() > 3 && arguments[2].ends_with("PEND")) {
    for (std::string& element : elements)
      element.insert(arguments[2] == "PREPEND" ? 0 : element.size(), arguments[3]);
  } else if (!contains(Strings{"REMOVE_DUPLICATES", "SORT", "REVERSE"}, action)) {
    elements = list_elements(with_maybe_marks(before, Tristate::maybe));
  }
  variables.set(output.empty() ? arguments[1] : output, join(elements, ";"));
}

void assign_string(const Strings& arguments, CMakeVariables& variables) {
  const std::string& action = arguments[0];
  const auto rest = [&](size_t first) { return replace_all(list_from(arguments, first), ";", ""); };
  if (action == "APPEND") return variables.set(arguments[1], variables.get(arguments[1]) + rest(2));
  if (action == "CONCAT") return variables.set(arguments[1], rest(2));
  if (action == "REPLACE" && arguments.size() > 4 && !arguments[1].empty()) {
    return variables.set(arguments[3],
                         replace_all(list_from(arguments, 4), arguments[1], arguments[2]));
  }
  if (action == "TOUPPER") return variables.set(arguments.back(), upper(arguments[1]));
  if (action == "TOLOWER") return variables.set(arguments.back(), lower(arguments[1]));
  if (action == "STRIP") return variables.set(arguments.back(), trim(arguments[1]));
  size_t output = arguments.size() - 1;
  if (action == "REGEX") output = arguments[1] == "REPLACE" ? 4 : 3;
  if (action == "JOIN") output = 2;
  if (contains(Strings{"PREPEND", "TIMESTAMP", "JSON", "MD5", "SHA1", "SHA256"}, action))
    output = 1;
  if (output < arguments.size()) variables.set(arguments[output], unknown_text);
}

void assign_glob(const std::string& variable, const Strings& patterns, bool is_recursive,
                 CMakeVariables& variables) {
  const Path folder = variables.get("CMAKE_CURRENT_SOURCE_DIR");
  const std::string relative_to = argument_after(patterns, "RELATIVE");
  Strings matches;
  // A project may keep sources in a sibling of its top folder.
  const Path limit = Path(variables.get("CMAKE_SOURCE_DIR")).parent_path();
  for (const std::string& pattern : patterns) {
    if (pattern == relative_to || has_text(pattern, unknown_text)) continue;
    append(matches, files_matching(folder / without_maybe_mark(pattern), is_recursive,
                                   limit.has_relative_path() ? limit : folder));
  }
  for (std::string& match : matches) {
    if (!relative_to.empty()) match = Path(match).lexically_relative(relative_to).generic_string();
  }
  variables.set(variable, join(matches, ";"));
}

void assign_file(const Strings& arguments, CMakeVariables& variables) {
  const std::string& action = arguments[0];
  if (action.starts_with("GLOB")) {
    assign_glob(arguments[1], list_elements(list_from(arguments, 2)), action == "GLOB_RECURSE",
                variables);
  } else if (action == "RELATIVE_PATH") {
    variables.set(arguments[1], unknown_text);
  } else if (arguments.size() > 2 && action.ends_with("_PATH")) {
    variables.set(arguments[2], arguments[1]);
  } else if (arguments.size() > 2 && (action == "READ" || action == "STRINGS")) {
    variables.set(arguments[2], unknown_text);
  }
}

std::string part_of_path(const std::string& path, const std::string& part, const Path& folder) {
  if (has_text(path, unknown_text)) return unknown_text;
  if (part == "DIRECTORY" || part == "PATH") return Path(path).parent_path().generic_string();
  if (part == "NAME") return Path(path).filename().string();
  if (part == "NAME_WE" || part == "NAME_WLE") return Path(path).stem().string();
  if (part != "ABSOLUTE" && part != "REALPATH") return unknown_text;
  return with_maybe_marks(normal_path(folder / without_maybe_mark(path)).generic_string(),
                          certainty_of(path));
}

// cmake_parse_arguments(), in both its forms.
void assign_parsed_arguments(Strings arguments, CMakeVariables& variables) {
  constexpr size_t first_value = 4;
  if (arguments[0] == "PARSE_ARGV") {
    const Strings all = list_elements(variables.get("ARGV"));
    const auto skipped =
        std::min<ptrdiff_t>(Version::leading(arguments[1]).part(0), std::ssize(all));
    arguments.erase(arguments.begin(), arguments.begin() + 2);
    arguments.insert(arguments.end(), all.begin() + skipped, all.end());
  }
  if (arguments.size() < first_value) return;
  const Strings switches = list_elements(arguments[1]);
  const Strings single = list_elements(arguments[2]);
  const Strings multiple = list_elements(arguments[3]);
  const std::string unparsed = "UNPARSED_ARGUMENTS";
  std::map<std::string, Strings> values{{unparsed, {}}};
  for (const std::string& keyword : list_elements(arguments[2] + ";" + arguments[3]))
    values[keyword] = {};
  for (const std::string& keyword : switches) values[keyword] = {"FALSE"};
  std::string keyword = unparsed;
  for (const std::string& word : list_elements(list_from(arguments, first_value))) {
    const std::string plain = without_maybe_mark(word);
    if (contains(switches, plain)) {
      values[plain] = {with_maybe_marks("TRUE", certainty_of(word))};
      keyword = unparsed;
    } else if (contains(single, plain) || contains(multiple, plain)) {
      keyword = plain;
    } else {
      values[keyword].push_back(word);
      if (contains(single, keyword)) keyword = unparsed;
    }
  }
  for (const auto& [name, words] : values)
    variables.set(arguments[0] + "_" + name,
                  words.empty() ? CMakeVariables::Value() : join(words, ";"));
}

}  // namespace

std::string list_from(const Strings& arguments, size_t first) {
  return join({arguments.begin() + static_cast<ptrdiff_t>(std::min(first, arguments.size())),
               arguments.end()},
              ";");
}

std::string argument_after(const Strings& arguments, const std::string& keyword) {
  const auto found = std::find(arguments.begin(), arguments.end(), keyword);
  return arguments.end() - found < 2 ? "" : *(found + 1);
}

bool run_cmake_assignment(const std::string& name, const Strings& arguments,
                          CMakeVariables& variables) {
  const size_t count = arguments.size();
  if (name == "set") {
    assign_set(arguments, variables);
  } else if (name == "unset") {
    variables.set(arguments[0], std::nullopt,
                  arguments.back() == "CACHE" ? Storage::cache : Storage::scope);
  } else if (name == "option") {
    assign_option(arguments, variables);
  } else if (name == "cmake_dependent_option") {
    assign_dependent_option(arguments, variables);
  } else if (name == "list" && count > 1) {
    assign_list(arguments, variables);
  } else if (name == "string" && count > 1) {
    assign_string(arguments, variables);
  } else if (name == "file" && count > 1) {
    assign_file(arguments, variables);
  } else if (name == "aux_source_directory" && count > 1) {
    assign_glob(arguments[1], {arguments[0] + "/*.c*"}, false, variables);
  } else if (name == "get_filename_component" && count > 2) {
    variables.set(arguments[0], part_of_path(arguments[1], arguments[2],
                                             variables.get("CMAKE_CURRENT_SOURCE_DIR")));
  } else if (name == "cmake_parse_arguments" && count > 1) {
    assign_parsed_arguments(arguments, variables);
  } else if (name == "math" && count > 1) {
    variables.set(arguments[1], unknown_text);
  } else if (glob_match("get_*property", name)) {
    variables.set(arguments[0], unknown_text);
  } else {
    return false;
  }
  return true;
}

}  // namespace provision
