// The environment variables that point at a toolkit or a host compiler. `doctor` reports them, and
// our own runs of nvcc ignore them.

#pragma once

#include <vector>

#include "base/os.hpp"

namespace provision {

struct ToolkitVariable {
  std::string name;
  std::string value;  // the part that names a toolkit or a host compiler
};

// The ones that are set now. A pin overrides all of them.
std::vector<ToolkitVariable> toolkit_variables();

// Environment changes for our own runs of nvcc. They unset those variables, and put its temporary
// files in its working folder.
StringMap nvcc_environment();

// -allow-unsupported-compiler, if the user's environment has it. We never add that flag ourselves.
Strings user_nvcc_flags();

}  // namespace provision
