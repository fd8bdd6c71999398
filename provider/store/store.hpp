// The store is the folder of unpacked archives that all of a user's projects share. docs/formats.md
// describes it.

#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/hash.hpp"
#include "base/temporary_folder.hpp"
#include "store/inventory.hpp"

namespace provision {

// One entry of the store: the unpacked files of an archive, or of a part of one.
struct Tree {
  std::string key;
  Path files;
  Inventory inventory;
  int rules = 0;  // the revision of the layout rules that filled it
};

// The archive's SHA-256, from the key of any of its entries.
inline std::string sha256_in_key(const std::string& key) { return key.substr(0, key.find('-')); }

// Whether the entry was filled from a partial download.
inline bool is_partial_key(const std::string& key) {
  const std::string part = text_after(key, "-", "");
  return part.size() == 32 && part.find_first_not_of("0123456789abcdef") == std::string::npos;
}

class Store {
 public:
  // An empty `root` means the user's cache folder. Nothing is created until it is needed.
  explicit Store(const Path& root);

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path area(const std::string& name) const { return root_ / "v1" / name; }
  [[nodiscard]] Path tree_folder(const std::string& key) const { return area("trees") / key; }
  [[nodiscard]] Path download_folder(const std::string& sha256) const {
    return area("downloads") / sha256;
  }
  [[nodiscard]] Path lock_file(const std::string& sha256) const { return area("locks") / sha256; }

  // Creates the store if it can.
  bool is_writable();
  void require_writable(const std::string& purpose);

  // A new folder, on the store's file system, that lasts as long as this object.
  Path make_folder();
  // Like make_folder, but other users cannot read it.
  Path make_private_folder();

  // Returns nothing if the entry is absent or damaged.
  [[nodiscard]] std::optional<Tree> find(const std::string& key,
                                         CheckDepth check_depth = CheckDepth::quick) const;
  // Moves `staged`, which holds files/, into the store. It replaces any entry with that key.
  void publish(const Path& staged, const std::string& key, const Inventory& inventory) const;
  // Renames the entry before deleting it, so that a kill cannot leave half of it under its name.
  static void remove(const Path& entry);
  // Finishes removals that were killed, or that their user had no permission to complete.
  static void finish_removals(const Path& area);

  // Protects an archive's entries from gc for as long as this object lives. Call it before find.
  void claim(const std::string& sha256);
  [[nodiscard]] bool is_claimed(const std::string& sha256) const;

 private:
  const Path& scratch();

  void share_with_owner() const;

  bool is_default_;
  Path root_;
  std::mutex mutex_;
  std::optional<bool> writable_;
  std::unique_ptr<TemporaryFolder> scratch_;
};

}  // namespace provision
