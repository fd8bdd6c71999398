// Tracks the files that we generate in a prefix or a supplied compiler's folder. Their hashes are
// recorded, so that a user's edit is noticed and never overwritten.

#pragma once

#include <set>

#include "base/os.hpp"

namespace provision {

// Clang includes this cuRAND header in all CUDA code, but uses nothing from it. An empty one saves
// downloading cuRAND.
constexpr const char* header_that_clang_includes = "curand_mtgp32_kernel.h";
constexpr const char* filler_for_clang =
    "// Written by cuda-provision. Clang includes this file, and needs nothing in it.\n";

// The suffix of an extra link in lib64/, for a library whose only name is its soname. See
// emit/preload.hpp.
constexpr const char* second_name_suffix = ".real";

// Lists the partial-download entries of the store that a prefix was filled from, if any.
constexpr const char* partial_downloads_file = ".partial-downloads";

// The generated files that the user has not edited, relative to the folder.
std::set<std::string> unedited_generated_files(const Path& folder);

// Call the first before writing generated files, and the second afterwards.
void set_aside_edited_files(const Path& folder);
void record_generated_files(const Path& folder);

}  // namespace provision
