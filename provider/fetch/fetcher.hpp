// Gets an archive's bytes from the server, the mirror, a package client or a local file, and
// verifies their hash.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "base/blob.hpp"
#include "source/sources.hpp"

namespace provision {

constexpr const char* store_space_hint =
    "free some (`cuda-provision gc` may help), or set CUDA_PROVISION_CACHE to a larger disk";

// The disk space that an archive still needs, given what has been downloaded so far.
uint64_t room_to_unpack(uint64_t archive_size, const Path& download_folder);

class Fetcher {
 public:
  explicit Fetcher(Sources& sources) : sources_(sources) {}

  // Tells the fetcher that a local file has this hash, so that it need not be downloaded.
  void add_local(const std::string& sha256, const Path& file) { local_[sha256] = file; }
  [[nodiscard]] const Path* local(const Archive& archive) const;

  // Calls `use` while the bytes arrive and are hashed. Returns their SHA-256, or throws if it is
  // not the expected one, so the caller must not publish its work before this returns. `use` may be
  // called again to start over. `folder` holds the download; the caller must lock it and remove it.
  std::string read(const Archive& archive, const Path& folder,
                   const std::function<void(Blob&)>& use);

  // Whether read_in_part would try. Mirror folders and package clients always give whole files.
  [[nodiscard]] bool can_read_in_part(const Archive& archive) const;
  // Like read, but downloads only the archive's partial ranges and checks their hash. Returns false
  // if that failed and the whole archive must be read.
  bool read_in_part(const Archive& archive, const Path& folder,
                    const std::function<void(Blob&)>& use);
  // Whether the lock's ranges for the archive turned out to be wrong.
  [[nodiscard]] bool has_refused_ranges(const Archive& archive) const;

  [[nodiscard]] bool needs_client(const Archive& archive) const;
  // Downloads archives with one run of each package client. Each file goes to its folder below
  // `downloads`, where read will find it. The caller must have locked those folders.
  void download_with_clients(const Archives& archives, const Path& scratch, const Path& downloads);

  // Pauses all other downloads in favour of these, until it is called again with an empty list.
  void prioritize(const Archives& archives);

  // Saves the archive as `file`, which appears only after its hash has matched. `folder` is as for
  // read, and is removed afterwards.
  void copy(const Archive& archive, const Path& folder, const Path& file);

  // The URL or file from which an archive that needs no package client is read.
  [[nodiscard]] std::string address_of(const Archive& archive) const;

  // Tells the user how much will be downloaded, and which licences apply. Nothing is said twice.
  void announce(const Archives& archives);

  void announce_licences(const Archives& archives);

 private:
  std::unique_ptr<Blob> open(const Archive& archive, const Path& folder);
  std::unique_ptr<Blob> open_on_server(const Archive& archive, const Path& folder);

  [[nodiscard]] bool must_wait_for_others(const Archive& archive) const;
  void refuse_ranges(const Archive& archive, const std::string& why);

  Sources& sources_;
  std::map<std::string, Path> local_;

  mutable std::mutex mutex_;  // protects the members below
  Strings announced_;
  std::set<std::string> urgent_;
  std::set<std::string> refused_ranges_;
};

}  // namespace provision
