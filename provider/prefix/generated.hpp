#pragma once

// The files that we write into a prefix or a supplied compiler's folder. Their hashes are recorded,
// so that an edit by the user shows.

#include <set>

#include "base/os.hpp"

namespace provision {

// Clang includes this header of cuRAND into all CUDA code, and uses nothing of it. An empty one
// saves that download.
constexpr const char* header_that_clang_includes = "curand_mtgp32_kernel.h";
constexpr const char* filler_for_clang =
    "// Written by cuda-provision. Clang includes this file, and needs nothing in it.\n";

// Ends the name of a link of ours in lib64/, for a library that has no name but its soname.
constexpr const char* second_name_suffix = ".real";

// Lists the store's entries of partial downloads that a prefix was filled from, if any.
constexpr const char* partial_downloads_file = ".partial-downloads";

// Their names in the folder, without those that have been edited.
std::set<std::string> unedited_generated_files(const Path& folder);

// Call these before and after writing them.
void set_aside_edited_files(const Path& folder);
void record_generated_files(const Path& folder);

}  // namespace provision
