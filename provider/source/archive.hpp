// Archive describes one downloadable file: what it is, its hash, and where it comes from.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "source/partial_download.hpp"

namespace provision {

enum class SourceKind { nvidia, conda, pip, apt, files, micromamba };

std::string name_of(SourceKind source);
std::optional<SourceKind> source_named(const std::string& name);

// Each source needs other details to download an archive again. These structs hold them.
struct RedistArchive {
  std::string relative_path;  // as in NVIDIA's manifest
  bool operator==(const RedistArchive&) const = default;
};
// A file on NVIDIA's servers that no manifest lists: an old installer, TensorRT or an NCCL tarball.
struct UnlistedFile {
  std::string path;   // from the root of NVIDIA's server
  std::string md5{};  // some installers have no published SHA-256
  bool operator==(const UnlistedFile&) const = default;
};
struct CondaBuild {
  std::string subdir;
  std::string build;
  bool operator==(const CondaBuild&) const = default;
};
struct Wheel {
  std::string platform;
  bool operator==(const Wheel&) const = default;
};
struct AptPackage {
  std::string architecture;
  std::string distribution;
  bool operator==(const AptPackage&) const = default;
};
struct UsersFile {
  bool operator==(const UsersFile&) const = default;
};
struct MicromambaRelease {
  bool operator==(const MicromambaRelease&) const = default;
};

// One file that a source offers.
struct Archive {
  std::variant<RedistArchive, UnlistedFile, CondaBuild, Wheel, AptPackage, UsersFile,
               MicromambaRelease>
      origin;
  std::string name;
  std::string version;
  std::string product = "cuda";
  std::string release{};  // of the product
  std::string file{};
  std::string sha256{};
  std::optional<uint64_t> size{};
  Strings components{};  // the components that it provides
  std::optional<PartialDownload> partial{};

  bool operator==(const Archive&) const = default;

  // The details for that kind of origin, or null if the archive has another.
  template <typename Origin>
  [[nodiscard]] const Origin* from() const {
    return std::get_if<Origin>(&origin);
  }
  [[nodiscard]] SourceKind source() const;
  [[nodiscard]] bool is_unlisted_file() const { return from<UnlistedFile>() != nullptr; }
  [[nodiscard]] bool is_users_file() const { return from<UsersFile>() != nullptr; }
  // Whether it holds several components, so that files of unwanted ones must be filtered out.
  [[nodiscard]] bool has_several_components() const {
    return is_unlisted_file() || is_users_file() || source() == SourceKind::apt;
  }
  [[nodiscard]] bool serves_any_of(const Strings& wanted) const;
};

// Whether the archive is a tool for the build machine and not part of a toolkit: a compiler, C
// library headers or a conda client. These are not in the lock, and keep their own folder layout.
inline bool is_host_archive(const Archive& archive) { return archive.product == "host"; }

using Archives = std::vector<Archive>;

// Adds the archive for that component. If the list already has it, only the component is added.
void add_archive(Archives& archives, Archive archive, const std::string& component);

}  // namespace provision
