#pragma once

// Turns a plan into a folder, keeps that folder sound, and removes it. A folder's own files have
// the date of its inventory, which is renewed whenever one of them was found touched. So a build
// tool compiles again whatever may have been made from a changed file.

#include <functional>
#include <optional>

#include "prefix/plan.hpp"

namespace provision {

// Locks, temporary files and remembered choices of the folder that holds the prefixes.
inline Path state_folder(const Path& prefix_folder) { return prefix_folder / ".state"; }

// Held while a folder is checked, mended or made.
Path folder_lock_file(const Path& folder);

// Makes the folder match the plan. A new one is filled beside it and renamed into place. One that
// is there is mended where it stands, and keeps what the user has added. `finish` adds the
// generated files. `rules` is the revision of the layout rules that the plan's files come from.
void publish_folder(const Path& folder, const Plan& plan, int rules, Scrutiny scrutiny,
                    const std::function<void(const Path& staged)>& finish);

// What a published folder should hold; nothing if it is not one.
std::optional<Inventory> inventory_of(const Path& folder);
int rules_of_folder(const Path& folder);

// The records that the folder does not match. Nothing is changed.
Inventory damage_in(const Path& folder, const Inventory& inventory, Scrutiny scrutiny);

// Whether the folder is whole, or could be made so without the store.
bool mend_without_store(const Path& folder);

// What the user has added or changed is set aside first.
void remove_folder(const Path& folder);

}  // namespace provision
