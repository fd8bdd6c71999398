// Creates a prefix folder from a plan, checks and repairs it, and removes it.
//
// Files that are not shared with the store have the same date as the folder's inventory. That date
// is renewed whenever a file was found changed, so build tools recompile whatever depended on it.

#pragma once

#include <functional>
#include <optional>

#include "prefix/plan.hpp"

namespace provision {

// Holds the locks, temporary files and remembered choices of a folder of prefixes.
inline Path state_folder(const Path& prefix_folder) { return prefix_folder / ".state"; }

// The lock that is held while a folder is created, checked or repaired.
Path folder_lock_file(const Path& folder);

// Makes the folder match the plan. A new folder is filled elsewhere and renamed into place. An
// existing one is repaired in place, and keeps files that the user added. `finish` writes the
// generated files. `rules` is the revision of the layout rules that the plan follows.
void publish_folder(const Path& folder, const Plan& plan, int rules, CheckDepth check_depth,
                    const std::function<void(const Path& staged)>& finish);

// The files that a published folder should hold. Nothing if the folder is not one of ours.
std::optional<Inventory> inventory_of(const Path& folder);
int rules_of_folder(const Path& folder);

// The records that the folder does not match. This changes nothing.
Inventory damage_in(const Path& folder, const Inventory& inventory, CheckDepth check_depth);

// Restores links and dates. Returns false if files are damaged, so that the store is needed.
bool repair_without_store(const Path& folder);

// Files that the user added or changed are set aside first.
void remove_folder(const Path& folder);

}  // namespace provision
