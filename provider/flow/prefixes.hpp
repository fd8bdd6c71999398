// Creates, updates and finds a project's prefixes.

#pragma once

#include "prefix/installation.hpp"
#include "store/add_archives.hpp"

namespace provision {

// While an object of this class exists, `gc` removes nothing from the prefix folder.
class PrefixFolderInUse {
 public:
  explicit PrefixFolderInUse(const Path& prefix_folder);

  // Runs `work` unless the folder is in use, and returns whether it ran. Other commands wait
  // meanwhile.
  static bool unless_in_use(const Path& prefix_folder, const std::function<void()>& work);

 private:
  TemporaryFolder mark_;
};

void announce_downloads_of(const Store& store, Fetcher& fetcher, const Installation& installation);

// Creates or repairs the installation's folder, and updates its generated files.
void ensure_prefix(Store& store, Fetcher& fetcher, Installation& installation,
                   CheckDepth check_depth = CheckDepth::quick);

// The prefix that was last installed for that pin, if it is still there.
std::optional<Installation> last_installation(const Path& prefix_folder, const Pin& pin);
void record_last_prefix_of_pin(const Installation& installation);

}  // namespace provision
