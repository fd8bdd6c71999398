#pragma once

// The environment, as `doctor` reports it and as our own runs of nvcc get it.

#include <vector>

#include "base/os.hpp"

namespace provision {

struct ToolkitVariable {
  std::string name;
  std::string value;  // the part that names a toolkit or a host compiler
};

// A pin overrides each of them.
std::vector<ToolkitVariable> toolkit_variables();

// Changes that keep those variables away from our own runs of nvcc, and its temporary files in
// the folder that it runs in.
StringMap nvcc_environment();

// The one nvcc flag from the environment that we pass on, as only the user may ask for it.
Strings user_allowances();

}  // namespace provision
