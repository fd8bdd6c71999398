#pragma once

#include <memory>
#include <string>

#include "base/os.hpp"
#include "base/ticker.hpp"

namespace provision {

// An exclusive lock between processes, which a dead holder gives up. Where the file system has no
// locks (some NFS), a folder that its holder keeps touching stands in.
class FileLock {
 public:
  // `file` is created, unless it is a folder. Waits, and says once that it is waiting for
  // `subject`.
  FileLock(const Path& file, const std::string& subject);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // Null while someone else holds it.
  static std::unique_ptr<FileLock> try_take(const Path& file);

 private:
  explicit FileLock(const Path& file);
  bool attempt();
  bool attempt_marker();

  os::File file_;
  Path marker_;
  std::unique_ptr<Ticker> heartbeat_;
};

}  // namespace provision
