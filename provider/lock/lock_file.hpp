#pragma once

#include <functional>
#include <map>

#include "base/os.hpp"
#include "lock/entry.hpp"

namespace provision {

// cuda-provision.lock. docs/formats.md describes it.
class Lock {
 public:
  static constexpr int format = 2;

  // In the file's order.
  [[nodiscard]] std::vector<LockEntry> entries() const;
  [[nodiscard]] const LockEntry* find(const Request& request) const;
  // Of the entries that cover the request and are `usable`, the one to take; null if there is none.
  [[nodiscard]] const LockEntry* find_covering(const Request& request,
                                               const std::function<bool(const Pin&)>& usable) const;
  void put(const LockEntry& entry);
  void remove(const Request& request);
  void forget_partial_download(const Archive& archive) { partial_downloads_.erase(archive.sha256); }

  [[nodiscard]] bool has_current_format() const { return has_current_format_; }
  // In the newest format, whichever it was read from.
  [[nodiscard]] std::string text() const;
  static Lock parse(std::string_view text, const std::string& name);

  // Empty when there is no file.
  static Lock read(const Path& file);
  // Reads, changes and writes it while other writers wait. An unchanged lock is not rewritten.
  static void edit(const Path& file, const std::function<void(Lock&)>& change);

 private:
  void read_entries(const Json& json);

  std::map<std::string, LockEntry> entries_;
  // The key `partial` of archives, by their SHA-256. One that we cannot use is kept as it is.
  std::map<std::string, Json> partial_downloads_;
  bool has_current_format_ = true;
};

}  // namespace provision
