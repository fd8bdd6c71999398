#pragma once

// Makes and finds a project's prefixes.

#include "prefix/installation.hpp"
#include "store/intake.hpp"

namespace provision {

// While one lives, `gc` takes nothing out of the prefix folder.
class PrefixFolderInUse {
 public:
  explicit PrefixFolderInUse(const Path& prefix_folder);

  // Does the work, and keeps others waiting, unless the folder is in use. Returns whether it did.
  static bool unless_in_use(const Path& prefix_folder, const std::function<void()>& work);

 private:
  Scratch mark_;
};

void announce_downloads_of(const Store& store, Fetcher& fetcher, const Installation& installation);

// Makes the installation's folder, or mends it, and renews its generated files.
void ensure_prefix(Store& store, Fetcher& fetcher, Installation& installation,
                   Scrutiny scrutiny = Scrutiny::quick);

// The prefix that was last installed for that pin, if it is still there.
std::optional<Installation> last_installation(const Path& prefix_folder, const Pin& pin);
void note_last_installation(const Installation& installation);

}  // namespace provision
