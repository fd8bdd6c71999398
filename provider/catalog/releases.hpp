// The known releases of CUDA and of each product, and which of them go together.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// The versions for which NVIDIA has a manifest of "cuda" or of a product, newest first. NVIDIA
// calls these labels.
Versions known_labels(const std::string& product);
// known_labels, plus the releases from before there were manifests.
Versions known_releases(const std::string& product);

// A component's own version in a CUDA release; empty if the catalog does not have it.
Version component_version(const Version& release, const std::string& component);
// The releases that hold that version of the component, newest first.
Versions releases_holding(const std::string& component, const Version& version);

// The CUDA versions that a version of a product is built for: X, or X.Y for a build that works with
// only one minor. `version` may be partial.
Versions cuda_series_of(const std::string& product, const Version& version);
// Also true for a CUDA that is newer than the catalog.
bool may_have_build(const std::string& product, const Version& version, const Version& cuda);

// Whether the product's build for that CUDA also works with the other minors of the same major.
bool serves_whole_major(const std::string& product, const Version& version, const Version& cuda);

// The labels as the catalog spells them, as in 2.32.6-cuda12.9.
Strings label_spellings(const std::string& product);
// Whether the release is older than NVIDIA's first manifest of that product.
bool predates_manifests(const std::string& product, const Version& release);
// Whether other sources have releases of the product that NVIDIA's manifests do not list.
bool is_listed_in_part(const std::string& product);

// The server path of a product's file that no manifest lists, with the placeholders {release},
// {version} and {cuda}. Empty if the product has no such pattern.
std::string file_pattern_of(const std::string& product, const Platform& platform);
// The release with its build number appended, if the catalog knows it.
Version full_file_version(const std::string& product, const Version& release);
// The file's path on developer.nvidia.com; empty if it is on the download server.
std::string path_on_portal(const std::string& path);

// An installer or tarball on NVIDIA's servers that no manifest lists.
struct Installer {
  std::string product;
  Version version;
  Version cuda;  // what a product was built for
  std::string platform{};
  std::string path;
  bool on_portal = false;  // developer.nvidia.com, not the download server
  bool patch = false;
  std::string sha256{};
  std::string md5{};
  std::optional<uint64_t> size{};
};

const std::vector<Installer>& installers();

}  // namespace provision
