// The `verify` command: hashes every file of the store and of a project's prefixes.

#pragma once

#include "store/store.hpp"

namespace provision {

struct CheckedFolder {
  Path folder;  // a prefix, a supplied compiler, or an entry of the store
  Path files;   // the folder that the inventory's paths are relative to
  bool is_in_store = false;
  Inventory intact{};
  Inventory damaged{};
  bool has_bad_inventory = false;  // it is missing, or follows other layout rules

  [[nodiscard]] bool is_intact() const { return damaged.empty() && !has_bad_inventory; }
  [[nodiscard]] std::vector<Path> damaged_paths() const;
};

// A folder that another command removes meanwhile is left out.
std::vector<CheckedFolder> verify(Store& store, const Path& prefix_folder);

}  // namespace provision
