#include "guard/redirect.hpp"

#include <functional>
#include <utility>

#include "base/files.hpp"

namespace provision {
namespace {

// A compiler searches every -I before any -isystem, and ignores a -I for a folder that is also an
// -isystem, as the pin's may be. So to get ahead of a -I, use the header view, which counts as
// another folder.
Strings pins_include_flags(const PinRules& rules, const std::string& rival_option) {
  const bool is_system =
      rival_option.starts_with("-isystem") || rival_option.starts_with("--system");
  Strings flags = is_system ? Strings{"-isystem", rules.include.string()}
                            : Strings{"-I" + rules.header_view.string()};
  if (is_system && !rules.blocking_headers.empty())
    append(flags, {"-isystem", rules.blocking_headers.string()});
  return flags;
}

Strings pins_library_flags(const PinRules& rules) {
  return {"-L" + rules.libraries.string(), "-L" + (rules.libraries / "stubs").string()};
}

// nvcc accepts several folders in one option, separated by commas.
bool any_folder_of(const Option& option, const std::function<bool(const Path&)>& is_foreign) {
  const Strings folders = split(option.value, ",");
  return is_foreign(option.value) ||
         (folders.size() > 1 && std::ranges::any_of(folders, is_foreign));
}

// Meson gives nvcc a library as -Xlinker=PATH, and nvcc passes that through a shell unquoted.
std::string with_pins_library_quoted(const PinRules& rules, const std::string& word) {
  const std::string path = word.starts_with("-Xlinker=") ? text_after(word, "=", "") : "";
  const bool needs_quotes = is_inside(path, rules.folder) && shell_quote(path) != path;
  return needs_quotes ? "-Xlinker=\"" + path + '"' : word;
}

std::string redirected_word(const FileClassifier& classifier, const std::string& word, bool links) {
  if (word.starts_with('-')) return with_pins_library_quoted(classifier.rules(), word);
  if (word.ends_with("nvcc") && classifier.is_foreign_nvcc(word))
    return classifier.rules().nvcc.string();
  if (!links || !is_file(word)) return word;
  const bool is_driver_stub =
      word.ends_with("/stubs/libcuda.so") && !classifier.is_pins_library(word);
  const Path counterpart =
      is_driver_stub || classifier.check_library(word) ? classifier.pins_counterpart(word) : Path();
  return counterpart.empty() ? word : counterpart.string();
}

Path find_library(const std::string& option_value, const std::vector<Path>& folders) {
  const Strings names = option_value.starts_with(':')
                            ? Strings{option_value.substr(1)}
                            : Strings{"lib" + option_value + ".so", "lib" + option_value + ".a"};
  for (const Path& folder : folders) {
    for (const std::string& name : names) {
      if (is_file(folder / name)) return folder / name;
    }
  }
  return "/" + (has_text(option_value, "_static") ? names.back() : names.front());
}

bool is_for_linker(const std::string& word) {
  return word.starts_with("-Wl,") || word.starts_with("-Xlinker");
}

Strings with_first_linker_option(Strings words, const StepShape& shape, const std::string& option,
                                 const std::string& value) {
  if (shape.tool == StepShape::Tool::linker) {
    words.insert(words.begin() + 1, option + value);
    return words;
  }
  // nvcc passes these words through a shell.
  const std::string quote = shape.tool == StepShape::Tool::nvcc ? "\"" : "";
  words.insert(std::ranges::find_if(words, is_for_linker),
               {"-Xlinker", option + quote + value + quote});
  return words;
}

}  // namespace

Strings redirected(const FileClassifier& classifier, const Strings& words, const StepShape& shape) {
  const PinRules& rules = classifier.rules();
  if (rules.is_in_usr()) return words;
  const auto has_headers = [&](const Path& folder) {
    return classifier.is_foreign_include_folder(folder);
  };
  const auto has_libraries = [&](const Path& folder) {
    return classifier.is_foreign_library_folder(folder);
  };
  Strings result;
  // GCC has already turned LIBRARY_PATH into its linker's options.
  bool lacks_pins_libraries = shape.tool == StepShape::Tool::linker;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string before = at == 0 ? "" : words[at - 1];
    const bool is_a_value = before == "-o" || (before.starts_with("-X") && !has_text(before, "="));
    const auto headers = is_a_value ? std::nullopt : include_option_at(words, at);
    if (headers && any_folder_of(*headers, has_headers))
      append(result, pins_include_flags(rules, words[at]));
    const auto libraries =
        is_a_value || !shape.links ? std::nullopt : library_folder_option_at(words, at);
    if (libraries &&
        (std::exchange(lacks_pins_libraries, false) || any_folder_of(*libraries, has_libraries)))
      append(result, pins_library_flags(rules));
    result.push_back(before == "-o" ? words[at]
                                    : redirected_word(classifier, words[at], shape.links));
  }
  return result;
}

Strings with_paths_as_separate_words(const PinRules& rules, const Strings& words) {
  if (std::find(words.begin() + 1, words.end(), rules.nvcc.string()) == words.end()) return words;
  Strings result;
  for (const std::string& word : words) {
    const std::string path = text_after(word, "=", "");
    if (glob_match_any({"-isystem=*", "-ccbin=*"}, word) &&
        is_inside(path, rules.folder.parent_path())) {
      append(result, {word.substr(0, word.find('=')), path});
    } else {
      result.push_back(word);
    }
  }
  return result;
}

Strings with_pins_run_path(const PinRules& rules, const Strings& words, const StepShape& shape) {
  // The "/." keeps this entry distinct. A linker drops a repeated folder, and CMake needs to find
  // its own entry at install time.
  const std::string folders =
      (rules.folder / preload_folder).string() + ":" + (rules.runtime / ".").string();
  return with_dt_rpath(with_first_linker_option(words, shape, "-rpath=", folders), shape);
}

Strings with_dt_rpath(Strings words, const StepShape& shape) {
  if (shape.tool != StepShape::Tool::linker) words.emplace_back("-Xlinker");
  words.emplace_back("--disable-new-dtags");
  return words;
}

Strings with_pins_indirect_libraries(const PinRules& rules, const Strings& words,
                                     const StepShape& shape) {
  const bool takes_linker_options =
      shape.tool != StepShape::Tool::other || std::ranges::any_of(words, is_for_linker);
  if (!takes_linker_options) return words;
  const std::string folders =
      (rules.is_in_usr() ? "" : rules.runtime.string() + ":") + rules.driver_stubs.string();
  return with_first_linker_option(words, shape, "-rpath-link=", folders);
}

std::vector<Path> linked_files(const FileClassifier& classifier, const Strings& words) {
  std::vector<Path> folders;
  for (size_t at = 0; at < words.size(); ++at) {
    if (const auto option = library_folder_option_at(words, at))
      folders.emplace_back(option->value);
  }
  append(folders, {classifier.rules().libraries, classifier.rules().libraries / "stubs"});
  for (const std::string& folder : split(os::env("LIBRARY_PATH"), ":"))
    folders.emplace_back(folder);
  std::vector<Path> files;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (const auto option = word.starts_with("-l") && word != "-lineinfo"
                                ? option_at(words, at, {"-l"})
                                : std::nullopt) {
      const Path library = find_library(option->value, folders);
      if (is_file(library) ||
          classifier.component_of_library_file(library.filename().string()) != nullptr)
        files.push_back(library);
    } else if (!word.starts_with('-') && words[at - 1] != "-o" &&
               glob_match_any({"*.o", "*.obj", "*.a", "*.so", "*.so.*"}, word) && is_file(word)) {
      files.emplace_back(word);
    }
  }
  return files;
}

}  // namespace provision
