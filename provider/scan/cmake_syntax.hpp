#pragma once

// Parses a file of the CMake language into commands and blocks. It never fails: CMake itself will
// report what is malformed.

#include "base/text.hpp"

namespace provision {

struct CMakeArgument {
  enum class Quoting { none, quotes, brackets };

  std::string text;  // as written, with its ${references}
  Quoting quoting = Quoting::none;

  bool operator==(const CMakeArgument&) const = default;
};

struct CMakeCommand {
  std::string name;  // in lower case
  std::vector<CMakeArgument> arguments{};
  // Of if, foreach, while, function, macro and block. The elseif and else of an `if` follow it as
  // commands with bodies of their own.
  std::vector<CMakeCommand> body{};

  bool operator==(const CMakeCommand&) const = default;
};

using CMakeCommands = std::vector<CMakeCommand>;

CMakeCommands parse_cmake(std::string_view text);

}  // namespace provision
