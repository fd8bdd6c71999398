// Parses the command line of a compile or link. It is that of GCC, Clang or nvcc, possibly behind
// launchers and wrappers that we do not know.

#pragma once

#include <optional>

#include "base/os.hpp"

namespace provision {

// Splits text into arguments as a shell or a response file would.
Strings split_arguments(std::string_view text);

// Replaces @FILE and --options-file FILE with the arguments in that file.
Strings with_response_files(const Strings& words);

// An option and its value, in one word or two.
struct Option {
  std::string value;
  size_t words = 1;
};

// The option at index `at`, if it has one of those names.
std::optional<Option> option_at(const Strings& words, size_t at,
                                std::initializer_list<std::string_view> names);
std::optional<Option> include_option_at(const Strings& words, size_t at);
std::optional<Option> library_folder_option_at(const Strings& words, size_t at);

// These look only at the file name.
bool is_source_file(const std::string& word);
bool is_gcc_or_clang(const Path& program);

struct StepShape {
  enum class Tool { gcc_or_clang, compiler_proper, linker, archiver, nvcc, other };

  size_t sources = 0;
  bool links = false;
  Path output{};            // empty if it is not named
  Path dependency_file{};   // empty if none is written
  Tool tool = Tool::other;  // judged by the first word
  bool asks_for_dependencies = false;
};

StepShape shape_of(const Strings& words);

}  // namespace provision
