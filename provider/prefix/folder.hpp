#pragma once

// Turns a plan into a folder, and keeps that folder sound without the store.

#include <functional>
#include <optional>

#include "prefix/plan.hpp"

namespace provision {

// Locks, temporary files and remembered choices of the folder that holds the prefixes.
inline Path state_folder(const Path& prefix_folder) { return prefix_folder / ".state"; }

// Files are reflinks, else hard links, else copies. Returns whether any data had to be written.
bool fill_folder(const Path& folder, const Plan& plan);

// Fills a folder beside `folder`, lets `finish` add to it, and renames it into place.
void publish_folder(const Path& folder, const Plan& plan,
                    const std::function<void(const Path& staged)>& finish);

// What a published folder should hold; nothing if it is not one.
std::optional<Inventory> inventory_of(const Path& folder);

// The paths that differ from the inventory. With `mend`, links are put right and not listed.
Strings damage_in(const Path& folder, const Inventory& inventory, Scrutiny scrutiny, bool mend);

// The inventory of a folder that is whole, or could be mended in place.
std::optional<Inventory> sound_inventory(const Path& folder);

}  // namespace provision
