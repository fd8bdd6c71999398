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
    // A response file after -Xlinker is for the linker, not for the compiler.
    if (file && depth < deepest && is_file(file->value) &&
        !(at > 0 && words[at - 1].starts_with("-X"))) {
      expand_into(expanded, split_arguments(read_file(file->value)), depth + 1);
      at += file->words - 1;
    } else {
      expanded.push_back(words[at]);
    }
  }
}

bool ends_before_the_link(const std::string& word) {
  return contains(
      std::initializer_list<std::string_view>{"-c", "-E", "-S", "-M", "-MM", "-dc", "-ptx",
                                              "-cubin", "-fatbin", "-fsyntax-only"},
      word);
}

StepShape::Tool tool_of(const Path& program) {
  using Tool = StepShape::Tool;
  const std::string name = program.filename().string();
  if (name == "cc1" || name == "cc1plus") return Tool::compiler_proper;
  if (name == "collect2") return Tool::linker;
  if (name == "nvcc") return Tool::nvcc;
  if (glob_match_any({"ar", "*-ar", "*-ar-*"}, name)) return Tool::archiver;
  return is_gcc_or_clang(program) ? Tool::gcc_or_clang : Tool::other;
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

bool is_source_file(const std::string& word) {
  const std::string_view ending =
      std::string_view(word).substr(std::min(word.rfind('.'), word.size()));
  return !word.starts_with('-') &&
         contains(std::initializer_list<std::string_view>{".c", ".cc", ".cpp", ".cxx", ".c++", ".C",
                                                          ".cu"},
                  ending);
}

bool is_gcc_or_clang(const Path& program) {
  // Matches x86_64-linux-gnu-g++-12, but not gcc-ar or clang-format.
  std::string name = program.filename().string();
  if (const size_t dash = name.rfind('-');
      dash != std::string::npos && Version::parse(name.substr(dash + 1)))
    name.erase(dash);
  return contains(
      std::initializer_list<std::string_view>{"cc", "c++", "gcc", "g++", "clang", "clang++"},
      name.substr(name.rfind('-') + 1));
}

StepShape shape_of(const Strings& words) {
  using Tool = StepShape::Tool;
  StepShape shape{.tool = tool_of(words.front())};
  if (shape.tool == Tool::archiver) return shape;
  const bool is_proper = shape.tool == Tool::compiler_proper;
  bool stops_early = is_proper;
  bool has_linker_input = false;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    shape.sources += is_source_file(word) || word == "-" ? 1 : 0;
    has_linker_input |= word.ends_with(".o") || word.ends_with(".a");
    stops_early |= shape.tool != Tool::linker && ends_before_the_link(word);
    shape.asks_for_dependencies |= word.starts_with("-M") || word.starts_with("-Wp,-M");
    if (const auto output = option_at(words, at, {"-o"});
        output && (word == "-o" || shape.tool == Tool::gcc_or_clang))
      shape.output = output->value;
    const auto file = is_proper ? option_at(words, at, {"-MF", "-MD", "-MMD"})
                                : option_at(words, at, {"-MF", "-Wp,-MD,", "-Wp,-MMD,"});
    if (file) shape.dependency_file = file->value;
  }
  if (shape.dependency_file.empty() && !shape.output.empty() &&
      (contains(words, "-MD") || contains(words, "-MMD")))
    shape.dependency_file = Path(shape.output).replace_extension(".d");
  const bool has_input = shape.tool == Tool::linker || (shape.tool == Tool::gcc_or_clang &&
                                                        (shape.sources != 0 || has_linker_input));
  shape.links = !stops_early && (!shape.output.empty() || has_input);
  if (shape.links && shape.output.empty()) shape.output = "a.out";
  return shape;
}

}  // namespace provision
