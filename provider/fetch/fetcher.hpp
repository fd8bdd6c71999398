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

// The disk space that an archive still needs, with what has been downloaded so far.
uint64_t room_to_unpack(uint64_t archive_size, const Path& download_folder);

// Gets an archive's bytes from wherever they are, and holds them to its hash.
class Fetcher {
 public:
  explicit Fetcher(Sources& sources) : sources_(sources) {}

  // Makes a file of the user's known under its hash.
  void add_local(const std::string& sha256, const Path& file) { local_[sha256] = file; }
  [[nodiscard]] const Path* local(const Archive& archive) const;

  // Calls `use` while the bytes arrive and are hashed, and returns their SHA-256 only if the hash
  // matches: until then the caller must keep its work out of sight. `use` may be called again to
  // start over. `folder` keeps what has arrived, and is the caller's to lock and remove.
  std::string read(const Archive& archive, const Path& folder,
                   const std::function<void(Blob&)>& use);

  // Whether read_in_part would try. A folder and a package client give whole files.
  [[nodiscard]] bool can_read_in_part(const Archive& archive) const;
  // As read, with a blob that has only the ranges of the archive's partial download, and held to
  // their hash. False if that did not work out, and the whole archive must be read.
  bool read_in_part(const Archive& archive, const Path& folder,
                    const std::function<void(Blob&)>& use);
  // Whether the archive's ranges turned out not to be what the lock says.
  [[nodiscard]] bool has_refused_ranges(const Archive& archive) const;

  [[nodiscard]] bool needs_client(const Archive& archive) const;
  // For archives that need one: has each package client fetch all of its own in one run. Each goes
  // where read will find it, in its folder below `downloads`, which the caller has locked.
  void ask_clients_once(const Archives& archives, const Path& scratch, const Path& downloads);

  // Until this is called again with none, other downloads leave the link to these.
  void give_way_to(const Archives& archives);

  // Saves the archive as `file`, which appears only once its hash has matched. `folder` is as for
  // read, and is removed afterwards.
  void copy(const Archive& archive, const Path& folder, const Path& file);

  // The URL or file from which an archive that needs no package client is read.
  [[nodiscard]] std::string address_of(const Archive& archive) const;

  // Says how much is about to be downloaded, and which licences apply. Nothing is said twice.
  void announce(const Archives& archives);

  void announce_licences(const Archives& archives);

 private:
  std::unique_ptr<Blob> open(const Archive& archive, const Path& folder);
  std::unique_ptr<Blob> open_on_server(const Archive& archive, const Path& folder);

  [[nodiscard]] bool must_give_way(const Archive& archive) const;
  void refuse_ranges(const Archive& archive, const std::string& why);

  Sources& sources_;
  std::map<std::string, Path> local_;

  mutable std::mutex mutex_;  // for the rest
  Strings announced_;
  std::set<std::string> urgent_;
  std::set<std::string> refused_ranges_;
};

}  // namespace provision
