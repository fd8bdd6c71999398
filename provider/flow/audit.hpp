// The `audit` command: checks which toolkit a finished build or a binary was made with.

#pragma once

#include <set>

#include "guard/classifier.hpp"

namespace provision {

struct Audit {
  struct Foreign {
    Path used_by;
    Finding finding;
  };

  size_t binaries = 0;
  size_t objects_without_dependencies = 0;  // nothing shows which headers these were compiled with
  std::set<std::string> pins_headers{};
  std::set<std::string> pins_libraries{};
  std::set<std::string> pins_device_code{};  // the files with kernels that the pinned CUDA compiled
  std::vector<Foreign> foreign{};
};

// `path` is a folder or a file.
void add_to_audit(Audit& audit, const FileClassifier& classifier, const Path& path);

// The prefix of the build folder that is or contains `path`. Empty if there is none.
Path prefix_of_build(const Path& path);

}  // namespace provision
