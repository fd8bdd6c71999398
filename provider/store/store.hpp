#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/hash.hpp"
#include "base/scratch.hpp"
#include "store/inventory.hpp"

namespace provision {

// The unpacked files of one archive, or of one of its static parts.
struct Tree {
  std::string key;
  Path files;
  Inventory inventory;
  int rules = 0;  // the revision of the layout rules that filled it
};

// An archive's SHA-256, from the key of any of its entries.
inline std::string sha256_in_key(const std::string& key) { return key.substr(0, key.find('-')); }

// Whether the entry holds what a partial download brought.
inline bool is_partial_key(const std::string& key) {
  const std::string part = text_after(key, "-", "");
  return is_sha256(part + part);
}

// The folder that all of a user's projects share. docs/formats.md describes it.
class Store {
 public:
  // The user's cache folder when `root` is empty. Nothing is created until it is needed.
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
  // The same, closed to other users.
  Path make_private_folder();

  // Nothing if the entry is absent or damaged.
  [[nodiscard]] std::optional<Tree> find(const std::string& key,
                                         Scrutiny scrutiny = Scrutiny::quick) const;
  // `staged` holds files/, and takes the place of any entry with that key.
  void publish(const Path& staged, const std::string& key, const Inventory& inventory) const;
  // Takes the name away first, so that a kill leaves nothing that looks whole.
  static void remove(const Path& entry);
  // Finishes the removals that were killed, or that were beyond their user's rights.
  static void finish_removals(const Path& area);

  // Keeps gc away from an archive's entries while this object lives. Call it before find.
  void claim(const std::string& sha256);
  [[nodiscard]] bool is_claimed(const std::string& sha256) const;

 private:
  const Path& scratch();

  void share_with_owner() const;

  bool is_default_;
  Path root_;
  std::mutex mutex_;
  std::optional<bool> writable_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace provision
