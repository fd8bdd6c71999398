#include "prefix/folder.hpp"

#include <set>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "prefix/generated.hpp"
#include "prefix/placing.hpp"
#include "prefix/set_aside.hpp"

namespace provision {
namespace {

using PathKind = os::FileInfo::Kind;

constexpr const char* inventory_file = ".inventory";

struct FolderState {
  Inventory damaged;
  std::set<std::string>
      replaced_folders;      // our folders that have been replaced by a link or a file
  bool was_touched = false;  // some file has the right bytes, but another date or mode
};

bool link_matches(const Path& link, const std::string& target) {
  std::error_code not_a_link;
  return fs::read_symlink(link, not_a_link).generic_string() == target;
}

// Files behind a link that the user made are never ours, even if their names match.
bool is_behind_replaced_folder(const Path& folder, const std::string& name,
                               std::set<std::string>& real, FolderState& state) {
  for (size_t slash = name.find('/'); slash != std::string::npos;
       slash = name.find('/', slash + 1)) {
    const std::string parent = name.substr(0, slash);
    if (real.contains(parent)) continue;
    const PathKind kind = os::info(folder / parent).kind;
    if (kind != PathKind::folder && kind != PathKind::missing) {
      state.replaced_folders.insert(parent);
      return true;
    }
    real.insert(parent);
  }
  return false;
}

FolderState examine_folder(const Path& folder, const Inventory& inventory, CheckDepth check_depth) {
  const int64_t date_ns = os::info(folder / inventory_file).modified_ns;
  FolderState state;
  std::set<std::string> real_folders;
  const auto matches = [&](const FileRecord& record) {
    const Path path = folder / record.name;
    if (is_behind_replaced_folder(folder, record.name, real_folders, state)) return false;
    if (!record.is_file()) return link_matches(path, record.target);
    const os::FileInfo info = os::info(path);
    if (info.kind != PathKind::file || info.size != record.size) return false;
    const bool settled = has_expected_attributes(info, record, date_ns);
    state.was_touched |= !settled;
    return (settled && check_depth == CheckDepth::quick) || sha256_of_file(path) == record.sha256;
  };
  for (const FileRecord& record : inventory) {
    if (!matches(record)) state.damaged.push_back(record);
  }
  return state;
}

// Moves whatever is at the paths of the damaged records out of the way.
void move_damaged_aside(const Path& folder, const FolderState& state) {
  const Path prefix_folder = folder.parent_path();
  std::vector<Path> in_the_way;
  for (const std::string& name : state.replaced_folders) in_the_way.push_back(folder / name);
  set_aside(in_the_way, prefix_folder);
  in_the_way.clear();
  for (const FileRecord& record : state.damaged) {
    const Path path = folder / record.name;
    // Copying a project often turns its links into copies, and those can simply be deleted.
    const bool is_left = record.is_file()
                             ? os::info(path).kind != PathKind::missing
                             : drop_duplicates(path, path.parent_path() / record.target);
    if (is_left) in_the_way.push_back(path);
  }
  set_aside(in_the_way, prefix_folder);
}

// A new inventory file. Its date is the one that the folder's own files will get.
class NewInventory {
 public:
  NewInventory(const TemporaryFolder& scratch, const std::string& text)
      : draft_(scratch.path() / "inventory") {
    refresh_file(draft_, text);
  }

  [[nodiscard]] int64_t date_ns() const { return os::info(draft_).modified_ns; }
  void move_into(const Path& folder) const { os::rename(draft_, folder / inventory_file); }

 private:
  Path draft_;
};

void renew_dates(const Path& folder, const Inventory& inventory, const NewInventory& listing) {
  const int64_t date_ns = listing.date_ns();
  for (const FileRecord& record : inventory) {
    if (record.is_file()) restore_attributes(folder / record.name, record, date_ns);
  }
  listing.move_into(folder);
}

TemporaryFolder temporary_folder_beside(const Path& folder) {
  const Path parent = state_folder(folder.parent_path()) / "tmp";
  TemporaryFolder::sweep(parent);
  return TemporaryFolder(parent);
}

// Removes files that earlier layout rules placed and the plan no longer has, unless the user
// changed them.
void drop_unplanned_files(const Path& folder, Inventory old, const Plan& plan) {
  std::erase_if(old, [&](const FileRecord& record) { return plan.contains(record.name); });
  const Inventory changed = damage_in(folder, old, CheckDepth::thorough);
  for (const FileRecord& record : old) {
    if (!contains(changed, record)) remove_tree(folder / record.name);
  }
}

void replace_damaged(const Path& folder, const FolderState& state, const Plan& plan,
                     const TemporaryFolder& scratch) {
  Plan replacements;
  for (const FileRecord& record : state.damaged) replacements.insert(*plan.find(record.name));
  const Path staged = scratch.path() / "new";
  // Use another date than the inventory's, so that after a kill the next run still renews all
  // dates.
  fill_folder(staged, replacements, os::info(scratch.path()).modified_ns);
  move_damaged_aside(folder, state);
  for (const FileRecord& record : state.damaged) {
    make_folders((folder / record.name).parent_path());
    os::rename(staged / record.name, folder / record.name);
  }
}

}  // namespace

Path folder_lock_file(const Path& folder) {
  return state_folder(folder.parent_path()) / "locks" / folder.filename();
}

void publish_folder(const Path& folder, const Plan& plan, int rules, CheckDepth check_depth,
                    const std::function<void(const Path&)>& finish) {
  const TemporaryFolder scratch = temporary_folder_beside(folder);
  Inventory inventory;
  for (const auto& item : plan) inventory.push_back(item.second.record);
  const NewInventory listing(scratch, inventory_text(inventory, rules));
  if (!is_folder(folder)) {
    const Path staged = scratch.path() / "new";
    fill_folder(staged, plan, listing.date_ns());
    // The parent folder may hold the user's own files, so only this folder is hidden from git.
    refresh_file(staged / ".gitignore", "*\n");
    finish(staged);
    listing.move_into(staged);
    os::rename(staged, folder);
    return;
  }
  const Inventory old = inventory_of(folder).value_or(Inventory());
  drop_unplanned_files(folder, old, plan);
  replace_damaged(
      folder,
      examine_folder(folder, inventory, old == inventory ? check_depth : CheckDepth::thorough),
      plan, scratch);
  finish(folder);
  // The new date must be later than the removal of the last wrong file.
  const TemporaryFolder later = temporary_folder_beside(folder);
  renew_dates(folder, inventory, NewInventory(later, inventory_text(inventory, rules)));
}

std::optional<Inventory> inventory_of(const Path& folder) {
  return parse_inventory(read_if_present(folder / inventory_file));
}

int rules_of_folder(const Path& folder) {
  return rules_of_inventory(read_file(folder / inventory_file, 64));
}

Inventory damage_in(const Path& folder, const Inventory& inventory, CheckDepth check_depth) {
  return examine_folder(folder, inventory, check_depth).damaged;
}

bool repair_without_store(const Path& folder) {
  const auto inventory = inventory_of(folder);
  if (!inventory) return false;
  const FolderState state = examine_folder(folder, *inventory, CheckDepth::quick);
  for (const FileRecord& record : state.damaged) {
    if (!record.is_file()) continue;
    report::say((folder / record.name).string() +
                " is missing or has changed; repairing the folder");
    return false;
  }
  move_damaged_aside(folder, state);
  for (const FileRecord& link : state.damaged) {
    report::detail("repairing the link " + (folder / link.name).string());
    make_folders((folder / link.name).parent_path());
    fs::create_symlink(link.target, folder / link.name);
  }
  if (state.was_touched || !state.damaged.empty()) {
    const TemporaryFolder scratch = temporary_folder_beside(folder);
    renew_dates(folder, *inventory, NewInventory(scratch, read_file(folder / inventory_file)));
  }
  return true;
}

void remove_folder(const Path& folder) {
  const Inventory inventory = inventory_of(folder).value_or(Inventory());
  std::set<std::string> ours = unedited_generated_files(folder);
  for (const FileRecord& record : inventory) ours.insert(record.name);
  for (const FileRecord& record : damage_in(folder, inventory, CheckDepth::quick))
    ours.erase(record.name);
  std::vector<Path> users;
  for (const Path& path : list_tree(folder)) {
    const std::string name = path.lexically_relative(folder).generic_string();
    if (!ours.contains(name) && !has_text(name, draft_prefix)) users.push_back(path);
  }
  set_aside(users, folder.parent_path());
  // It is deleted with the temporary folder, or after a kill by the next sweep.
  const TemporaryFolder scratch = temporary_folder_beside(folder);
  os::rename(folder, scratch.path() / "old");
}

}  // namespace provision
