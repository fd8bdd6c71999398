#pragma once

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

 private:
  Path path_;
  std::unique_ptr<FileLock> owner_;
};

}  // namespace provision
