#pragma once

#include <optional>
#include <string>

#include "source/archive.hpp"

namespace provision {

// Raise this whenever an archive's files would be kept, left out or placed otherwise: by the
// functions here, or by the catalog's stems. Store entries and prefixes record it, and those of
// another revision are filled again.
constexpr int layout_rules = 1;

// Where a file of any archive, package, installer or hand-made folder goes in a prefix.
struct Place {
  std::string path;    // in the Linux spelling, with lib64/
  int cuda_major = 0;  // set when the archive holds a copy of the file for each CUDA
};

// Nothing for a file that no prefix wants: drivers, samples, profilers, manuals, metadata.
std::optional<Place> place_of(const std::string& name_in_archive);

// The same path in a Windows prefix.
std::string windows_path(const std::string& path);

// The component, such as cublas_static, that must be asked for before this file is written.
// Empty for every other file.
std::string static_part_of(const std::string& prefix_path);

// Whether the store keeps all of its files: for a tool that needs more than place_of gives, and a
// component that the catalog does not know. They are a part of this name, with no main tree.
bool is_kept_whole(const Archive& archive);
constexpr const char* whole_part = "whole";

// Whether the entry is itself an archive whose files belong to the outer one.
bool is_nested_archive(const std::string& name_in_archive);

}  // namespace provision
