// The store's records of the projects that use it.

#pragma once

#include <optional>
#include <set>

#include "store/store.hpp"

namespace provision {

struct LastInstall {
  Path project;
  Path prefix_folder;
  Strings archives{};  // their SHA-256, for a gc by a user who cannot read the project
};

// Records a folder of prefixes, so that gc keeps the archives that they use.
void register_prefix_folder(Store& store, const Path& prefix_folder);
std::vector<Path> registered_prefix_folders(const Store& store);

// Lets a later command that runs in `folder` find the project's prefixes, wherever they are.
void record_project_folders(Store& store, const Path& folder, const LastInstall& install);
std::optional<LastInstall> recorded_project_folders(const Store& store, const Path& folder);

// The archives that were last installed by projects which this user cannot read.
std::set<std::string> archives_of_unreadable_projects(const Store& store);
void forget_vanished_projects(const Store& store);

}  // namespace provision
