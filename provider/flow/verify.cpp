#include "flow/verify.hpp"

#include <set>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"
#include "flow/prefixes.hpp"
#include "prefix/folder.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

std::vector<CheckedFolder> folders_to_check(const Store& store, const Path& prefix_folder) {
  std::vector<CheckedFolder> folders;
  for (const Path& entry : list_folder(store.area("trees"))) {
    if (is_sha256(sha256_in_key(entry.filename().string())))
      folders.push_back({entry, entry / "files", true});
  }
  for (const Path& folder : list_folder(prefix_folder)) {
    // A copy made by hand belongs to the user. A prefix with a damaged provision.json is still
    // ours.
    const std::string name = folder.filename().string();
    const bool has_our_name =
        Version::parse(name.substr(0, name.find('-'))) && is_short_id(text_after(name, "-", ""));
    const auto installation = Installation::read(folder);
    if (installation ? installation->folder_name() == name : has_our_name && inventory_of(folder))
      folders.push_back({folder, folder});
  }
  for (const Path& folder : supplied_folders_in(prefix_folder)) folders.push_back({folder, folder});
  return folders;
}

// Returns whether the folder is still there.
bool check_folder(CheckedFolder& checked) {
  if (!is_folder(checked.folder)) return false;
  const std::string listing =
      read_if_present(checked.folder / (checked.is_in_store ? "inventory" : ".inventory"));
  const auto parsed = parse_inventory(listing);
  checked.has_bad_inventory = !parsed || rules_of_inventory(listing) != layout_rules;
  checked.intact = parsed.value_or(Inventory());
  // The store lists links in its inventory, but does not create them.
  if (checked.is_in_store)
    std::erase_if(checked.intact, [](const FileRecord& record) { return !record.is_file(); });
  checked.damaged = damage_in(checked.files, checked.intact, CheckDepth::thorough);
  std::set<std::string> names;
  for (const FileRecord& record : checked.damaged) names.insert(record.name);
  std::erase_if(checked.intact,
                [&](const FileRecord& record) { return names.contains(record.name); });
  return true;
}

}  // namespace

std::vector<Path> CheckedFolder::damaged_paths() const {
  std::vector<Path> paths;
  if (has_bad_inventory) paths.push_back(files);
  for (const FileRecord& record : damaged) paths.push_back(files / record.name);
  return paths;
}

std::vector<CheckedFolder> verify(Store& store, const Path& prefix_folder) {
  const bool locks_store = is_folder(store.area("trees")) && store.is_writable();
  const bool locks_prefixes = os::can_write(state_folder(prefix_folder) / "locks");
  std::optional<PrefixFolderInUse> in_use;
  if (locks_prefixes) in_use.emplace(prefix_folder);

  std::vector<CheckedFolder> folders = folders_to_check(store, prefix_folder);
  const report::Task task("Reading every file");
  run_parallel(folders.size(), os::cores(), [&](size_t i) {
    CheckedFolder& checked = folders[i];
    const std::string name = checked.folder.filename().string();
    std::optional<FileLock> lock;
    if (checked.is_in_store && locks_store)
      lock.emplace(store.lock_file(sha256_in_key(name)), name);
    if (!checked.is_in_store && locks_prefixes)
      lock.emplace(folder_lock_file(checked.folder), name);
    if (!check_folder(checked)) checked.folder.clear();
  });
  std::erase_if(folders, [](const CheckedFolder& checked) { return checked.folder.empty(); });
  return folders;
}

}  // namespace provision
