#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// The labels of NVIDIA's manifests for "cuda" or a product, newest first.
Versions known_labels(const std::string& product);
// With the releases from before the manifests.
Versions known_releases(const std::string& product);

// A component's own version in a CUDA release; empty if the catalog does not have it.
Version component_version(const Version& release, const std::string& component);
// The releases that hold that version of the component, newest first.
Versions releases_holding(const std::string& component, const Version& version);

// The CUDAs that a version of a product is built for: majors, or X.Y where a build serves one
// minor. `version` may be partial.
Versions cuda_series_of(const std::string& product, const Version& version);
// True also for a CUDA that is newer than the catalog.
bool may_have_build(const std::string& product, const Version& version, const Version& cuda);

// Whether its build for that CUDA also runs with the other minors of that major.
bool serves_whole_major(const std::string& product, const Version& version, const Version& cuda);

// The labels as the catalog spells them, as in 2.32.6-cuda12.9.
Strings label_spellings(const std::string& product);
// Whether NVIDIA has no manifest of that release, going by its age.
bool predates_manifests(const std::string& product, const Version& release);
// Whether other sources have releases of it that NVIDIA's lists do not show.
bool is_listed_in_part(const std::string& product);

// The path of a file that no list has, with {release}, {version} and {cuda}; empty if there is
// none.
std::string file_pattern_of(const std::string& product, const Platform& platform);
// With its build number, if the catalog knows that.
Version full_file_version(const std::string& product, const Version& release);
// The file's path on developer.nvidia.com; empty if it is on the download server.
std::string path_on_portal(const std::string& path);

// A file that no manifest lists.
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
