#pragma once

// The environment in which the pin comes first, and all else that the user had still works.

#include "guard/ownership.hpp"

namespace provision {

enum class Occasion {
  configure,  // CMake must not take the pin's folders for the compiler's own
  probe,      // nor another toolkit's, in the one compile from which it learns them
  step,       // one compile or link
  commands,   // a shell, or a custom command: any tool may run
};

struct EnvironmentEdit {
  std::string name;
  std::string value;  // an empty one unsets
  bool prepends = false;
};

// To be applied in order.
std::vector<EnvironmentEdit> environment_edits(const Ownership& ownership, const StringMap& current,
                                               Occasion occasion);

// The variables that then differ from `current`. Doing it twice changes nothing more.
StringMap pinned_environment(const Ownership& ownership, const StringMap& current,
                             Occasion occasion);

// Of the variables that an MSVC toolset needs, those that list folders.
inline bool is_msvc_folder_list(const std::string& name) {
  return contains(Strings{"PATH", "INCLUDE", "EXTERNAL_INCLUDE", "LIB", "LIBPATH"}, name);
}
// Without it, nvcc sets up the default toolset, whichever compiler it is given.
constexpr const char* use_local_env_flag = "--use-local-env";

// Names the guard, for the scripts through which GCC and Clang reach it.
constexpr const char* guard_variable = "_CUDA_PROVISION_GUARD";
inline bool is_hook_folder(const std::string& folder) { return has_text(folder, "/.state/hooks/"); }

}  // namespace provision
