#include "flow/gc.hpp"

#include <fmt/format.h>

#include <set>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "emit/stable_names.hpp"
#include "flow/prefixes.hpp"
#include "flow/unused_prefixes.hpp"
#include "prefix/folder.hpp"
#include "store/origins.hpp"
#include "store/projects.hpp"

namespace provision {
namespace {

// Searches the record as plain text, so that it works on records of any release.
void collect_hashes(const std::string& record, std::set<std::string>& hashes) {
  for (const std::string& word : split(record, "\"")) {
    if (is_sha256(word)) hashes.insert(word);
  }
}

// Each prefix has a folder of generated links and headers in these areas. Going by what is missing
// also clears up after a gc that was killed, and after a prefix that the user deleted.
void remove_state_of_missing_prefixes(const Path& prefix_folder) {
  for (const char* area : {"clangd", "guards", "stubs", "views"}) {
    for (const Path& folder : list_folder(state_folder(prefix_folder) / area)) {
      if (!is_folder(prefix_folder / folder.filename())) remove_tree(folder);
    }
  }
}

// A file's space is only freed when its last hard link is removed.
class SpaceCounter {
 public:
  uint64_t freed_by_removing(const Path& folder) {
    uint64_t bytes = 0;
    for (const Path& path : list_tree(folder)) {
      const os::FileInfo info = os::info(path);
      if (info.kind != os::FileInfo::Kind::file) continue;
      const bool is_last_link =
          info.inode == 0
              ? fs::hard_link_count(os::long_path(path)) == 1
              : info.links == 1 ||
                    --links_left_.try_emplace(info.inode, info.links).first->second == 0;
      if (is_last_link) bytes += info.size;
    }
    return bytes;
  }

 private:
  std::map<uint64_t, uint64_t> links_left_;  // by inode
};

class Collector {
 public:
  Collector(Store& store, const SavedResults& saved_results, const GcOptions& options)
      : store_(store), saved_results_(saved_results), options_(options) {}

  [[nodiscard]] const std::vector<FreedFolder>& freed() const { return freed_; }

  void collect_prefixes(const Project& project) {
    if (!is_folder(state_folder(project.prefix_folder) / "locks")) return;
    if (!PrefixFolderInUse::unless_in_use(project.prefix_folder, [&] { free_prefixes(project); }))
      report::say("The prefixes in " + project.prefix_folder.string() +
                  " stay, as another command is using that folder");
  }

  void collect_store() {
    if (!is_folder(store_.area(""))) return;
    store_.require_writable("the right to remove files");
    // Check claims before prefixes. An install holds its claims until its prefix exists, so this
    // order cannot miss one.
    std::vector<Path> entries;
    for (const char* area : {"trees", "downloads", "clients"})
      append(entries, list_folder(store_.area(area)));
    std::erase_if(entries, [&](const Path& entry) {
      return store_.is_claimed(sha256_in_key(entry.filename().string()));
    });
    const std::set<std::string> used = archives_in_use();
    for (const Path& entry : entries) {
      const std::string key = entry.filename().string();
      const bool is_superseded =
          is_partial_key(key) && is_folder(store_.tree_folder(sha256_in_key(key)));
      if (is_superseded || !used.contains(sha256_in_key(key))) collect_entry(entry);
    }
    if (kept_copies_ != 0)
      report::say(
          fmt::format("{} unused entries stay, as they may be the only copies of ARCHIVES; "
                      "--archives frees them",
                      kept_copies_));
    if (!options_.dry_run) tidy_store();
  }

 private:
  // Adds the folder to the result. Returns false in a dry run.
  bool count(const Path& folder) {
    freed_.push_back({folder, space_.freed_by_removing(folder)});
    return !options_.dry_run;
  }

  void free_prefixes(const Project& project) {
    const UnusedPrefixes unused = find_unused_prefixes(project);
    const Path state = state_folder(project.prefix_folder);
    for (const Installation& installation : unused.prefixes) {
      freed_prefixes_.insert(fs::canonical(installation.folder));
      if (!count(installation.folder)) continue;
      remove_stable_names(installation);
      remove_folder(installation.folder);
    }
    for (const Path& folder : unused.supplied_folders) {
      if (count(folder)) remove_folder(folder);
    }
    if (options_.dry_run) return;
    for (const PrefixUse& use : unused.ended_uses) project.forget_prefix_use(use);
    remove_state_of_missing_prefixes(project.prefix_folder);
    TemporaryFolder::sweep(state / "tmp");
    for (const Path& left_by_a_kill : list_folder(state)) {
      const std::string id = text_after(left_by_a_kill.filename().string(), "old-", "");
      if (id.size() == random_id().size() && is_short_id(id.substr(0, short_id_length)))
        remove_tree(left_by_a_kill);
    }
  }

  [[nodiscard]] std::set<std::string> archives_in_use() const {
    std::set<std::string> hashes = archives_of_unreadable_projects(store_);
    for (const Path& prefix_folder : registered_prefix_folders(store_)) {
      for (const Path& prefix : list_folder(prefix_folder)) {
        std::error_code gone;
        if (!freed_prefixes_.contains(fs::canonical(prefix, gone)))
          collect_hashes(read_if_present(prefix / "provision.json"), hashes);
      }
    }
    return hashes;
  }

  // Only an entry that is known to have come from a source can be fetched again. Entries of release
  // 0.1.0 have no recorded origin, so for them the saved results are searched.
  bool can_be_fetched_again(const std::string& sha256) {
    if (saved_results_.get("user-file-" + sha256)) return false;
    if (const auto origin = origin_of_entry(store_, sha256))
      return !origin->archive.is_users_file();
    if (!once_fetched_) {
      once_fetched_.emplace();
      for (const char* kind : {"pin-", "supply-"}) {
        for (const Json& saved : saved_results_.all(kind))
          collect_hashes(saved.dump(), *once_fetched_);
      }
    }
    return once_fetched_->contains(sha256);
  }

  void collect_entry(const Path& entry) {
    const std::string sha256 = sha256_in_key(entry.filename().string());
    const bool is_tree = entry.parent_path() == store_.area("trees");
    // A download's folder may be named after its MD5, which is half as long.
    if (!is_sha256(sha256) && (is_tree || !is_sha256(sha256 + sha256))) return;
    const auto lock = FileLock::try_take(store_.lock_file(sha256));
    if (!lock || store_.is_claimed(sha256) || !is_folder(entry)) return;
    if (is_tree && !options_.user_files && !can_be_fetched_again(sha256)) {
      ++kept_copies_;
    } else if (count(entry)) {
      Store::remove(entry);
    }
  }

  void tidy_store() {
    for (const char* area : {"trees", "downloads", "clients"})
      Store::finish_removals(store_.area(area));
    TemporaryFolder::sweep(store_.area("tmp"));
    forget_vanished_projects(store_);
  }

  Store& store_;
  const SavedResults& saved_results_;
  const GcOptions& options_;
  SpaceCounter space_;
  std::vector<FreedFolder> freed_;
  std::set<Path> freed_prefixes_;
  std::optional<std::set<std::string>> once_fetched_;
  size_t kept_copies_ = 0;
};

}  // namespace

std::vector<FreedFolder> collect_garbage(Store& store, const SavedResults& saved_results,
                                         const Project& project, const GcOptions& options) {
  Collector collector(store, saved_results, options);
  if (options.prefixes) collector.collect_prefixes(project);
  collector.collect_store();
  return collector.freed();
}

}  // namespace provision
