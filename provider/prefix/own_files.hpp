#pragma once

// Tells a toolkit's own files from those of the user, in a folder that was filled by hand and may
// hold both, such as ~/.local.

#include <vector>

#include "base/os.hpp"

namespace provision {

// The folders of `root` in which a toolkit keeps its files. None of them is a link.
std::vector<Path> toolkit_folders(const Path& root);

// Whether its name is one that surely means a toolkit, such as nvcc or libcudnn.so.8.
bool is_sign_of_toolkit(const Path& file);

// By its name and place below `root`.
bool is_toolkits_own_file(const Path& file, const Path& root);

}  // namespace provision
