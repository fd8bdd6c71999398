// Reads and writes cuda-provision.lock. docs/formats.md describes the format.

#pragma once

#include <functional>
#include <map>

#include "base/os.hpp"
#include "lock/entry.hpp"

namespace provision {

class Lock {
 public:
  static constexpr int format = 2;

  // In the file's order.
  [[nodiscard]] std::vector<LockEntry> entries() const;
  [[nodiscard]] const LockEntry* find(const Request& request) const;
  // The best entry that covers the request and is `usable`. Null if there is none.
  [[nodiscard]] const LockEntry* find_covering(const Request& request,
                                               const std::function<bool(const Pin&)>& usable) const;
  void put(const LockEntry& entry);
  void remove(const Request& request);
  void forget_partial_download(const Archive& archive) { partial_downloads_.erase(archive.sha256); }

  [[nodiscard]] bool has_current_format() const { return has_current_format_; }
  // Always writes the newest format.
  [[nodiscard]] std::string text() const;
  static Lock parse(std::string_view text, const std::string& name);

  // Returns an empty lock if there is no file.
  static Lock read(const Path& file);
  // Reads, changes and writes the file while other writers wait. An unchanged lock is not
  // rewritten.
  static void edit(const Path& file, const std::function<void(Lock&)>& change);

 private:
  void read_entries(const Json& json);

  std::map<std::string, LockEntry> entries_;
  // Each archive's `partial` value, by SHA-256. Values that this release cannot use are preserved.
  std::map<std::string, Json> partial_downloads_;
  bool has_current_format_ = true;
};

}  // namespace provision
