#include "guard/command_line.hpp"

#include "base/files.hpp"
#include "base/version.hpp"

namespace provision {
namespace {

void expand_into(Strings& expanded, const Strings& words, int depth) {
  constexpr int deepest = 4;
  for (size_t at = 0; at < words.size(); ++at) {
    const auto file = words[at].starts_with('@')
                          ? Option{words[at].substr(1)}
                          : option_at(words, at, {"--options-file", "-optf"});
    // After -Xlinker, the file's words are not the compiler's.
    if (file && depth < deepest && is_file(file->value) &&
        !(at > 0 && words[at - 1].starts_with("-X"))) {
      expand_into(expanded, split_arguments(read_file(file->value)), depth + 1);
      at += file->words - 1;
    } else {
      expanded.push_back(words[at]);
    }
  }
}

bool is_source_file(const std::string& word) {
  const std::string_view ending =
      std::string_view(word).substr(std::min(word.rfind('.'), word.size()));
  return !word.starts_with('-') &&
         contains(std::initializer_list<std::string_view>{".c", ".cc", ".cpp", ".cxx", ".c++", ".C",
                                                          ".cu"},
                  ending);
}

}  // namespace

Strings split_arguments(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && quote != '\'' && at + 1 < text.size() && !os::windows) {
      words.back() += text[++at];
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

Strings with_response_files(const Strings& words) {
  Strings expanded;
  expand_into(expanded, words, 0);
  return expanded;
}

std::optional<Option> option_at(const Strings& words, size_t at,
                                std::initializer_list<std::string_view> names) {
  const std::string& word = words[at];
  for (const std::string_view name : names) {
    if (!word.starts_with(name)) continue;
    if (word.size() == name.size())
      return at + 1 < words.size() ? std::optional(Option{words[at + 1], 2}) : std::nullopt;
    return Option{word.substr(name.size() + (word[name.size()] == '=' ? 1 : 0))};
  }
  return std::nullopt;
}

std::optional<Option> include_option_at(const Strings& words, size_t at) {
  return option_at(words, at, {"-I", "-isystem", "--include-path", "--system-include"});
}

std::optional<Option> library_folder_option_at(const Strings& words, size_t at) {
  return option_at(words, at, {"-L", "--library-path"});
}

bool is_gcc_or_clang(const Path& program) {
  // As in x86_64-linux-gnu-g++-12, and not gcc-ar or clang-format.
  std::string name = program.filename().string();
  if (const size_t dash = name.rfind('-');
      dash != std::string::npos && Version::parse(name.substr(dash + 1)))
    name.erase(dash);
  return contains(
      std::initializer_list<std::string_view>{"cc", "c++", "gcc", "g++", "clang", "clang++"},
      name.substr(name.rfind('-') + 1));
}

StepShape shape_of(const Strings& words) {
  StepShape shape{.takes_gcc_options = is_gcc_or_clang(words.front())};
  bool stops_early = false;
  bool has_linker_input = false;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    shape.compiles |= is_source_file(word);
    has_linker_input |= word.ends_with(".o") || word.ends_with(".a");
    stops_early |= contains(
        std::initializer_list<std::string_view>{"-c", "-E", "-S", "-M", "-MM", "-dc", "-ptx",
                                                "-cubin", "-fatbin", "-fsyntax-only"},
        word);
    shape.asks_for_dependencies |= word.starts_with("-M") || word.starts_with("-Wp,-M");
    if (word == "-o" && at + 1 < words.size()) shape.output = words[at + 1];
    if (const auto file = option_at(words, at, {"-MF", "-Wp,-MD,", "-Wp,-MMD,"}))
      shape.dependency_file = file->value;
  }
  if (shape.dependency_file.empty() && !shape.output.empty() &&
      (contains(words, "-MD") || contains(words, "-MMD")))
    shape.dependency_file = Path(shape.output).replace_extension(".d");
  shape.archives =
      glob_match_any({"ar", "*-ar", "*-ar-*"}, Path(words.front()).filename().string());
  shape.links =
      !stops_early && !shape.archives &&
      (!shape.output.empty() || (shape.takes_gcc_options && (shape.compiles || has_linker_input)));
  if (shape.archives) shape = {.archives = true};
  if (shape.links && shape.output.empty()) shape.output = "a.out";
  return shape;
}

}  // namespace provision
