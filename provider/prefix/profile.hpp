#pragma once

#include "prefix/toolkit.hpp"

namespace provision {

// Writes the bin/nvcc.profile that fits a prefix. With a host compiler (absolute, or relative to
// the prefix), a bare nvcc uses it too, through the guard.
void write_profile(const Path& root, const Platform& platform, const Path& host_compiler);

// A script that runs a compiler with its caller's arguments. The fields are shell text.
struct Wrapper {
  std::string command;
  // After the caller's arguments, so that the caller's include folders are searched first. The
  // caller may be another wrapper.
  std::string last_flags{};
  std::string library_folder{};  // with shared libraries that the compiler itself needs

  [[nodiscard]] std::string script() const;
  // The shell word for a path that is relative to the parent of the script's folder.
  static std::string word_for(const std::string& relative_path);
};

// Throws if nvcc or a run path could not cope with a prefix in this folder.
void require_usable_path(const Path& prefix_folder);

}  // namespace provision
