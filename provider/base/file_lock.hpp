#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/os.hpp"
#include "base/ticker.hpp"

namespace provision {

// An exclusive lock between processes, which a dead holder gives up. Where the file system has no
// locks (some NFS), a folder that its holder keeps touching stands in.
class FileLock {
 public:
  enum class Afterwards { keep_file, remove_file };

  // `file` is ours, and is created. Waits, and says once for whom, and that it is for `subject`.
  FileLock(const Path& file, const std::string& subject,
           Afterwards afterwards = Afterwards::keep_file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // Null while someone else holds it.
  static std::unique_ptr<FileLock> try_take(const Path& file);

 private:
  explicit FileLock(const Path& file);
  bool attempt();
  bool attempt_marker();

  Path path_;
  std::optional<os::File> file_;
  bool removes_file_ = false;
  Path marker_;  // the folder that stands in
  Path mark_;    // ours, in that folder
  std::unique_ptr<Ticker> heartbeat_;
};

}  // namespace provision
