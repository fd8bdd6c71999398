// Writes nvcc's configuration file and the wrapper scripts for host compilers.

#pragma once

#include "prefix/toolkit.hpp"

namespace provision {

// Writes bin/nvcc.profile. If `host_compiler` is given (absolute, or relative to the prefix), an
// nvcc that is run without -ccbin uses it too, through the guard.
void write_profile(const Path& root, const Platform& platform, const Path& host_compiler);

// A shell script that runs a compiler with its caller's arguments. The fields are shell code.
struct WrapperScript {
  std::string command;
  // These go after the caller's arguments, so that the caller's include folders are searched first.
  std::string last_flags{};
  std::string library_folder{};  // holds shared libraries that the compiler itself needs

  [[nodiscard]] std::string script() const;
  // Shell code for a path that is relative to the parent of the script's folder.
  static std::string word_for(const std::string& relative_path);
};

// Throws if the path has a character that breaks nvcc or a run path.
void require_usable_path(const Path& prefix_folder);

}  // namespace provision
