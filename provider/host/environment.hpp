#pragma once

// Environment variables through which another toolkit could get into a build.

#include <vector>

#include "base/os.hpp"

namespace provision {

struct Conflict {
  std::string variable;
  std::string value;        // the part that names another toolkit
  bool acts_at_build_time;  // so that no configure step can undo it
};

// `root` is the pinned toolkit, or empty.
std::vector<Conflict> conflicts_with(const Path& root);

// Changes that keep those variables away from our own runs of nvcc, and its temporary files in
// the folder that it runs in.
StringMap nvcc_environment();

// The one nvcc flag from the environment that we pass on, as only the user may ask for it.
Strings user_allowances();

}  // namespace provision
