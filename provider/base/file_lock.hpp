// An exclusive lock between processes.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/os.hpp"
#include "base/ticker.hpp"

namespace provision {

// The lock is released when its holder dies. On a file system without locks (some NFS), a marker
// folder takes its place, whose time the holder keeps updating.
class FileLock {
 public:
  enum class Afterwards { keep_file, remove_file };

  // Creates `file` and waits for the lock. If that takes a while, it tells the user once who holds
  // it and that the holder is working on `subject`.
  FileLock(const Path& file, const std::string& subject,
           Afterwards afterwards = Afterwards::keep_file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // Does not wait. Returns null if someone else holds the lock.
  static std::unique_ptr<FileLock> try_take(const Path& file);

 private:
  explicit FileLock(const Path& file);
  bool attempt();
  bool attempt_marker();

  Path path_;
  std::optional<os::File> file_;
  bool removes_file_ = false;
  Path marker_;  // the marker folder, where there are no file locks
  Path mark_;    // our own entry in the marker folder
  std::unique_ptr<Ticker> heartbeat_;
};

}  // namespace provision
