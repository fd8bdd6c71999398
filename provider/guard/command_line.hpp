#pragma once

// What the words of a compile or a link say. They are those of GCC, Clang or nvcc, perhaps behind
// launchers and wrappers that we do not know.

#include <optional>

#include "base/os.hpp"

namespace provision {

// As a shell or a response file would split it.
Strings split_arguments(std::string_view text);

// With the contents of @FILE and --options-file FILE in their place.
Strings with_response_files(const Strings& words);

// An option and its value, in one word or two.
struct Option {
  std::string value;
  size_t words = 1;
};

// The option at that place, if it has one of those names.
std::optional<Option> option_at(const Strings& words, size_t at,
                                std::initializer_list<std::string_view> names);
std::optional<Option> include_option_at(const Strings& words, size_t at);
std::optional<Option> library_folder_option_at(const Strings& words, size_t at);

// By its name.
bool is_gcc_or_clang(const Path& program);

struct StepShape {
  bool compiles = false;  // it has a source file
  bool links = false;
  bool archives = false;
  Path output{};                   // empty if it is not named
  Path dependency_file{};          // empty if none is written
  bool takes_gcc_options = false;  // its first word is a GCC or a Clang
  bool asks_for_dependencies = false;
};

StepShape shape_of(const Strings& words);

}  // namespace provision
