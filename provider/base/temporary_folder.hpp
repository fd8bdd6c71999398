// Temporary folders that are cleaned up even after a crash.

#pragma once

#include <functional>
#include <memory>

#include "base/file_lock.hpp"

namespace provision {

// A private folder that is removed with this object. After a kill, the next sweep removes it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }

  // Removes the folders in `parent` whose owners have died, and returns the others.
  static std::vector<Path> sweep(const Path& parent);

  // Runs `work` unless a folder in `parent` has a living owner, and returns whether it ran. No new
  // folder can be created there meanwhile.
  static bool while_none_is_alive(const Path& parent, const std::function<void()>& work);

 private:
  Path path_;
  std::unique_ptr<FileLock> owner_;
};

}  // namespace provision
