// Parses a file of the CMake language into commands and blocks. It never fails: CMake itself will
// report what is malformed.

#pragma once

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
  // The body of if, foreach, while, function, macro and block. An elseif or else follows its `if`
  // as a separate command with its own body.
  std::vector<CMakeCommand> body{};

  bool operator==(const CMakeCommand&) const = default;
};

using CMakeCommands = std::vector<CMakeCommand>;

CMakeCommands parse_cmake(std::string_view text);

}  // namespace provision
