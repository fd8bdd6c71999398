#include <set>

#include "base/files.hpp"
#include "flow/pinning.hpp"
#include "flow/upkeep.hpp"
#include "prefix/folder.hpp"
#include "prefix/installation.hpp"

namespace provision {
namespace {

class Collector {
 public:
  Collector(Workspace& workspace, const GcOptions& options)
      : workspace_(workspace), store_(workspace.store), options_(options) {}

  std::vector<Freed> run() {
    if (options_.prefixes) collect_prefixes();
    if (!is_folder(store_.area(""))) return freed_;
    store_.require_writable("the right to remove files");
    for (const char* area : {"trees", "downloads", "clients"}) {
      for (const Path& folder : list_folder(store_.area(area))) collect_entry(folder);
    }
    if (!options_.dry_run) {
      Scratch::sweep(store_.area("tmp"));
      store_.forget_vanished_projects();
    }
    return freed_;
  }

 private:
  void free(const Path& path, const Path& trash) {
    freed_.push_back({path, tree_size(path)});
    if (!options_.dry_run) retire_tree(path, trash);
  }

  [[nodiscard]] bool is_freed(const Path& folder) const {
    return std::any_of(freed_.begin(), freed_.end(),
                       [&](const Freed& freed) { return freed.path == folder; });
  }

  void collect_prefixes() {
    const Path state = state_folder(workspace_.prefix_folder);
    std::set<std::string> pinned;
    for (const LockEntry& entry : locked_entries(workspace_)) pinned.insert(pin_id(entry.pin));
    bool compilers_in_use = false;
    for (const Installation& installation : installations_in(workspace_.prefix_folder)) {
      const auto lock = FileLock::try_take(state / "locks" / installation.folder.filename());
      if (lock && !installation.is_external() && !pinned.contains(pin_id(installation.pin()))) {
        free(installation.folder, state);
      } else {
        compilers_in_use |= !installation.compiler.supplied_folder.empty();
      }
    }
    if (compilers_in_use || !Scratch::sweep(state / "tmp").empty()) return;
    for (const Path& folder : list_folder(workspace_.prefix_folder)) {
      if (!is_our_prefix(folder) && inventory_of(folder)) free(folder, state);
    }
  }

  // Read again for each entry, because an install that ends meanwhile turns its claims into a
  // prefix.
  [[nodiscard]] bool is_used(const std::string& sha256) const {
    for (const Path& project : store_.projects()) {
      for (const Path& prefix : list_folder(project)) {
        if (!is_freed(prefix) && has_text(read_if_present(prefix / "provision.json"), sha256))
          return true;
      }
    }
    return false;
  }

  void collect_entry(const Path& folder) {
    const std::string key = folder.filename().string();
    const std::string sha256 = key.substr(0, key.find('-'));
    // The user may no longer have the file that this came from.
    if (!options_.user_files && workspace_.facts.get("user-file-" + sha256)) return;
    const auto lock = FileLock::try_take(store_.lock_file(sha256));
    if (lock && !store_.is_claimed(sha256) && !is_used(sha256))
      free(folder, options_.dry_run ? Path() : store_.make_folder());
  }

  Workspace& workspace_;
  Store& store_;
  const GcOptions& options_;
  std::vector<Freed> freed_;
};

}  // namespace

std::vector<Freed> collect_garbage(Workspace& workspace, const GcOptions& options) {
  return Collector(workspace, options).run();
}

}  // namespace provision
