#pragma once

#include "prefix/toolkit.hpp"

namespace provision {

// Writes the bin/nvcc.profile that fits a prefix. With a host compiler (absolute, or relative to
// the prefix), a bare nvcc uses it too.
void write_profile(const Path& root, const Platform& platform, const Path& host_compiler);

// A script that runs this shell command with the caller's arguments. $here is the script's folder.
std::string wrapper_script(const std::string& command);

// Throws if nvcc or a run path could not cope with a prefix in this folder.
void require_usable_path(const Path& prefix_folder);

}  // namespace provision
