#pragma once

#include <functional>
#include <memory>

#include "base/file_lock.hpp"

namespace provision {

// A private folder that goes away with this object, or with the next sweep after a kill.
class Scratch {
 public:
  explicit Scratch(const Path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const Path& path() const { return path_; }

  // The folders in `parent` whose owners are alive. The others are removed.
  static std::vector<Path> sweep(const Path& parent);

  // Does the work unless a folder in `parent` has a living owner, and returns whether it did.
  // Meanwhile no new one can be made there.
  static bool while_none_is_alive(const Path& parent, const std::function<void()>& work);

 private:
  Path path_;
  std::unique_ptr<FileLock> owner_;
};

}  // namespace provision
