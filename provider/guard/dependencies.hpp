#pragma once

// Reads which files a compiler said that it used.

#include "base/text.hpp"

namespace provision {

// By the output's path.
using Dependencies = std::map<std::string, Strings>;

// A compiler's rule for Make. Rules with nothing on their right are left out.
Dependencies parse_dependency_file(std::string_view text);

// Ninja's .ninja_deps, into which it moves those files. A cut or unknown log gives what it can.
Dependencies parse_ninja_log(std::string_view bytes);

}  // namespace provision
