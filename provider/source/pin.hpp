#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"

namespace provision {

// One file that a source offers.
struct Archive {
  std::string source;  // nvidia, conda, pip, apt or files
  std::string name;
  std::string version;
  std::string product = "cuda";
  std::string release{};  // of the product
  std::string file{};
  std::string sha256{};
  std::optional<uint64_t> size{};
  Strings components{};  // those it is here for
  std::string
      relative_path{};     // nvidia: as in the manifest; for an installer, from the server's root
  bool installer = false;  // nvidia: from before the manifests
  std::string md5{};       // nvidia: all that is known of a few installers until they are read
  std::string build{};     // conda: subdir/build; apt: the architecture; pip: the platform
  std::string distribution{};  // apt

  bool operator==(const Archive&) const = default;

  // Whether it carries several components, so that those not asked for must be sorted out.
  [[nodiscard]] bool mixed() const { return installer || source == "apt" || source == "files"; }
};

// Whether it is for the build machine, and no part of a toolkit: a compiler, C library headers or
// a conda client. No lock holds these, and they keep their own layout.
inline bool is_host_archive(const Archive& archive) { return archive.product == "host"; }

using Archives = std::vector<Archive>;

// The answer to a request: exact versions and bytes.
struct Pin {
  Version cuda;
  Version cudnn;
  Strings components;  // with all dependencies
  Archives archives;   // a later one's files replace an earlier one's

  bool operator==(const Pin&) const = default;

  [[nodiscard]] bool has(const std::string& component) const {
    return contains(components, component);
  }
  // A product's own version; for a part of the toolkit, the release.
  [[nodiscard]] Version version_of(const std::string& component) const {
    for (const Archive& archive : archives) {
      if (archive.product == component) return Version::leading(archive.version);
    }
    return component == "cudnn" ? cudnn : cuda;
  }
  [[nodiscard]] std::string title() const {
    return "CUDA " + cuda.str() + (cudnn.empty() ? "" : " + cuDNN " + cudnn.str());
  }
};

// Adds the archive, or notes that one which is there serves this component too.
inline void add_archive(Archives& archives, Archive archive, const std::string& component) {
  auto known = std::find_if(archives.begin(), archives.end(), [&](const Archive& other) {
    return other.file == archive.file && other.sha256 == archive.sha256;
  });
  if (known == archives.end()) known = archives.insert(known, std::move(archive));
  add_once(known->components, component);
}

}  // namespace provision
