#pragma once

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

// The CUDA majors that a version of a product is built for. `version` may be partial.
std::vector<int> cuda_majors_of(const std::string& product, const Version& version);
// True also for a CUDA that is newer than the catalog.
bool may_have_build(const std::string& product, const Version& version, const Version& cuda);

// Whether its build for that CUDA also runs with the other minors of that major.
bool serves_whole_major(const std::string& product, const Version& version, const Version& cuda);

// A file from before the manifests.
struct Installer {
  std::string product;
  Version version;
  Version cuda;  // what a product was built for
  std::string platform;
  std::string path;
  bool on_portal = false;  // developer.nvidia.com, not the download server
  bool patch = false;
  std::string sha256;
  std::string md5;
};

const std::vector<Installer>& installers();

}  // namespace provision
