#include "flow/repair_damage.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "flow/prefixes.hpp"
#include "prefix/folder.hpp"
#include "source/layout.hpp"
#include "store/origins.hpp"

namespace provision {
namespace {

class DamageRepairer {
 public:
  DamageRepairer(Store& store, Fetcher& fetcher, const Path& prefix_folder,
                 const std::vector<CheckedFolder>& folders)
      : store_(store), fetcher_(fetcher), installations_(installations_in(prefix_folder)) {
    for (const CheckedFolder& checked : folders) note_copies(checked.files, checked.intact);
  }

  void repair_store_entry(const CheckedFolder& entry) {
    store_.require_writable("the right to repair it");
    const std::string key = entry.folder.filename().string();
    if (has_copies_for(entry)) return copy_into_entry(entry, sha256_in_key(key));
    Archive archive = archive_of(sha256_in_key(key));
    if (partial_key_of(archive) != key) archive.partial.reset();
    offer_users_file(archive);
    note_copies(add_to_store(store_, fetcher_, {archive}, {text_after(key, "-", "")},
                             CheckDepth::thorough));
    if (is_partial_key(key)) {
      // The download may have gone to another entry: the whole archive's, or one with other ranges.
      const FileLock lock(store_.lock_file(archive.sha256), entry.folder.string());
      const auto tree = store_.find(key, CheckDepth::thorough);
      if (!tree || tree->rules != layout_rules) Store::remove(entry.folder);
    } else if (const auto tree = store_.find(key); tree && tree->rules != layout_rules) {
      throw_still_outdated();
    }
  }

  void repair_prefix_folder(const CheckedFolder& checked) {
    const Path& folder = checked.folder;
    auto installation = Installation::read(folder);
    if (installation && !has_copies_for(checked)) {
      for (const Archive& archive : installation->pin().archives) offer_users_file(archive);
      ensure_prefix(store_, fetcher_, *installation, CheckDepth::thorough);
      if (rules_of_folder(folder) != layout_rules) throw_still_outdated();
      return;
    }
    for (const Installation& user : installations_) {
      if (!has_copies_for(checked))
        note_copies(add_to_store(store_, fetcher_, user.compiler.archives, {}));
    }
    if (!has_copies_for(checked))
      throw Error("no prefix tells what it was made from", "",
                  "run `cuda-provision gc --prefixes`, or install again");
    Plan plan;
    for (const FileRecord& record : checked.intact)
      plan[record.name] = {record, folder / record.name};
    for (const FileRecord& record : checked.damaged)
      plan[record.name] = {record, record.is_file() ? copies_.at(record.sha256) : Path()};
    const FileLock lock(folder_lock_file(folder), folder.string());
    publish_folder(folder, plan, layout_rules, CheckDepth::thorough,
                   [](const Path& /*has_them_already*/) {});
  }

 private:
  [[noreturn]] static void throw_still_outdated() {
    throw Error("another release chose its files", "the archive is not at hand",
                "run this again where it is");
  }

  void note_copies(const Path& files, const Inventory& inventory) {
    for (const FileRecord& record : inventory) {
      if (record.is_file()) copies_.emplace(record.sha256, files / record.name);
    }
  }

  void note_copies(const std::vector<StoredArchive>& archives) {
    for (const StoredArchive& stored : archives) {
      for (const Tree& tree : stored.trees) note_copies(tree.files, tree.inventory);
    }
  }

  [[nodiscard]] bool has_copies_for(const CheckedFolder& checked) const {
    return !checked.has_bad_inventory &&
           std::ranges::all_of(checked.damaged, [&](const FileRecord& record) {
             return !record.is_file() || copies_.contains(record.sha256);
           });
  }

  void copy_into_entry(const CheckedFolder& entry, const std::string& sha256) {
    const FileLock lock(store_.lock_file(sha256), entry.folder.string());
    if (!is_folder(entry.folder)) return;
    const Path draft = store_.make_folder() / "file";
    for (const FileRecord& record : entry.damaged) {
      copy_bytes(copies_.at(record.sha256), draft);
      os::seal(draft, record.kind == FileRecord::Kind::program);
      os::flush_tree(draft.parent_path());
      const Path file = entry.files / record.name;
      make_folders(file.parent_path());
      remove_tree(file);
      os::rename(draft, file);
    }
  }

  [[nodiscard]] Archive archive_of(const std::string& sha256) const {
    for (const Installation& user : installations_) {
      for (const Archives* archives :
           {&user.pin().archives, &user.tools, &user.compiler.archives}) {
        for (const Archive& archive : *archives) {
          if (archive.sha256 == sha256) return archive;
        }
      }
    }
    if (const auto origin = origin_of_entry(store_, sha256)) return origin->archive;
    throw Error(
        "the store does not know where it came from", "",
        "run this in the project that uses it; if none does, run `cuda-provision gc --archives`");
  }

  void offer_users_file(const Archive& archive) {
    const auto origin = origin_of_entry(store_, archive.sha256);
    if (!origin || fetcher_.local(archive) != nullptr) return;
    const Path& path = origin->users_file;
    if ((is_file(path) && sha256_of_file(path) == archive.sha256) ||
        (is_folder(path) && sha256_of_folder(path) == archive.sha256))
      fetcher_.add_local(archive.sha256, path);
  }

  Store& store_;
  Fetcher& fetcher_;
  std::vector<Installation> installations_;
  std::map<std::string, Path> copies_;  // intact files, by their SHA-256
};

}  // namespace

std::vector<Error> repair_damage(Store& store, Fetcher& fetcher, const Path& prefix_folder,
                                 const std::vector<CheckedFolder>& folders) {
  std::optional<PrefixFolderInUse> in_use;
  if (os::can_write(state_folder(prefix_folder) / "locks")) in_use.emplace(prefix_folder);
  DamageRepairer repairer(store, fetcher, prefix_folder, folders);
  std::vector<Error> failures;
  // The store's entries come first in the list, so the prefixes can be repaired from them.
  for (const CheckedFolder& checked : folders) {
    if (checked.is_intact() || !is_folder(checked.folder)) continue;
    try {
      checked.is_in_store ? repairer.repair_store_entry(checked)
                          : repairer.repair_prefix_folder(checked);
    } catch (const Error& problem) {
      failures.emplace_back("cannot repair " + checked.folder.string() + ", which stays as it is",
                            problem.with_cause(), problem.hint);
    }
  }
  return failures;
}

}  // namespace provision
