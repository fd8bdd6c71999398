// Decides which files of an archive are kept, and where each goes in a prefix. One set of rules
// covers every source, installer and hand-made folder.

#pragma once

#include <optional>
#include <string>

#include "catalog/components.hpp"
#include "source/archive.hpp"

namespace provision {

// The revision of the rules in this file. Raise it whenever a change here, or to the catalog's
// stems, keeps, drops or moves other files. Store entries and prefixes record it, and are filled
// again when it differs.
constexpr int layout_rules = 1;

// Where a file goes in a prefix.
struct PrefixLocation {
  std::string path;    // as on Linux, with lib64/
  int cuda_major = 0;  // non-zero when the archive has one copy of the file for each CUDA major
};

// Returns nothing for a file that no prefix needs: drivers, samples, profilers, manuals, metadata,
// and anything else outside top folders such as bin/, include/ and lib/.
std::optional<PrefixLocation> location_in_prefix(const std::string& name_in_archive);

// Converts a PrefixLocation's path for a Windows prefix.
std::string windows_path(const std::string& path);

// For a static library, the component that must be requested to get it, such as cublas_static.
// Empty for every other file.
std::string static_part_of(const std::string& prefix_path);

// Whether the store keeps all of the archive's files, unfiltered. That applies to a tool that needs
// more than location_in_prefix keeps, and to a component that the catalog does not know. The store
// entry then has the suffix `whole_part`.
bool is_kept_whole(const Archive& archive);
// The catalog's component of an archive that is kept whole. Null for any other archive.
const Component* component_kept_whole(const Archive& archive);
constexpr const char* whole_part = "whole";

// Whether the entry is an inner archive that should be unpacked too.
bool is_nested_archive(const std::string& name_in_archive);

}  // namespace provision
