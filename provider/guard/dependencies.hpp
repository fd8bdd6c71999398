// Reads the lists of headers that compilers write for Make and Ninja.

#pragma once

#include "base/text.hpp"

namespace provision {

// The input files, by the output's path.
using Dependencies = std::map<std::string, Strings>;

// Parses a .d file. Rules without prerequisites are left out.
Dependencies parse_dependency_file(std::string_view text);

// Parses .ninja_deps, into which Ninja moves the .d files. A truncated or unknown log gives as much
// as can be read.
Dependencies parse_ninja_log(std::string_view bytes);

}  // namespace provision
