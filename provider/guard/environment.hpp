// Changes the environment so that the pin is found first, while everything else that the user had
// still works.

#pragma once

#include "guard/classifier.hpp"

namespace provision {

enum class BuildPhase {
  // CMake's configure, which must not mistake the pin's folders for the compiler's built-in ones
  configure,
  // the compile from which CMake learns those built-in folders; other toolkits are hidden too
  probe,
  step,      // one compile or link
  commands,  // a shell or a custom command, in which any tool may run
};

struct EnvironmentEdit {
  std::string name;
  std::string value;  // an empty one unsets
  bool prepends = false;
};

// The edits must be applied in order.
std::vector<EnvironmentEdit> environment_edits(const FileClassifier& classifier,
                                               const StringMap& current, BuildPhase phase);

// The variables that differ from `current` after those edits. Applying it twice changes nothing
// more.
StringMap pinned_environment(const FileClassifier& classifier, const StringMap& current,
                             BuildPhase phase);

// Whether this variable of an MSVC toolset is a list of folders.
inline bool is_msvc_folder_list(const std::string& name) {
  return contains(Strings{"PATH", "INCLUDE", "EXTERNAL_INCLUDE", "LIB", "LIBPATH"}, name);
}
// Without this flag, nvcc sets up the default MSVC toolset, whichever compiler it is given.
constexpr const char* use_local_env_flag = "--use-local-env";

// Holds the guard's path, for the hook scripts that GCC and Clang run.
constexpr const char* guard_variable = "_CUDA_PROVISION_GUARD";
inline bool is_hook_folder(const std::string& folder) { return has_text(folder, "/.state/hooks/"); }

}  // namespace provision
