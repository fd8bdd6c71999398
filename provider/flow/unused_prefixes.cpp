#include "flow/unused_prefixes.hpp"

#include <set>

#include "base/files.hpp"
#include "flow/project_pins.hpp"

namespace provision {
namespace {

// The prefixes that one of the project's lock files still pins.
class PinnedBy {
 public:
  PinnedBy(const Project& project, const Path& lock_file)
      : pins_({project.folder, project.prefix_folder, lock_file}, {}) {
    for (const LockEntry& entry : pins_.entries(Requester::shell)) ids_.insert(entry.pin.id());
    // A missing lock, as on another git branch, does not mean that its pins were dropped.
    keeps_all_ = !is_file(lock_file) && (ids_.empty() || can_create(lock_file));
  }

  bool keeps(const Installation& installation, bool is_covered) {
    const std::string id = installation.pin().id();
    if (keeps_all_ || installation.is_external() || ids_.contains(id)) return true;
    const auto cut =
        is_covered ? pins_.find(installation.entry.request, Requester::shell) : std::nullopt;
    return cut && cut->entry.pin.id() == id;
  }

 private:
  ProjectPins pins_;
  std::set<std::string> ids_;
  bool keeps_all_ = false;
};

// If so, no other project is likely to use that folder.
bool has_its_own_prefix_folder(const Project& project) {
  return project.prefix_folder == project.folder / ".cuda" &&
         os::info(project.prefix_folder).kind == os::FileInfo::Kind::folder;
}

}  // namespace

UnusedPrefixes find_unused_prefixes(const Project& project) {
  std::map<std::string, std::vector<PrefixUse>> uses_by_prefix;
  for (const PrefixUse& use : project.uses()) uses_by_prefix[use.prefix].push_back(use);
  const Strings others = project.prefixes_of_other_projects();
  std::map<Path, PinnedBy> locks;
  UnusedPrefixes unused;
  bool compilers_in_use = false;
  for (const Installation& installation : installations_in(project.prefix_folder)) {
    const std::string name = installation.folder.filename().string();
    std::vector<PrefixUse>& uses = uses_by_prefix[name];
    // Release 0.1.0 did not record which project uses a prefix.
    if (uses.empty() && has_its_own_prefix_folder(project))
      uses.push_back({name, project.lock_file});
    bool stays = uses.empty() || contains(others, name);
    for (const PrefixUse& use : uses) {
      PinnedBy& lock = locks.try_emplace(use.lock_file, project, use.lock_file).first->second;
      const bool is_pinned = lock.keeps(installation, use.is_covered);
      if (!is_pinned) unused.ended_uses.push_back(use);
      stays |= is_pinned;
    }
    if (!stays) unused.prefixes.push_back(installation);
    compilers_in_use |= stays && !installation.compiler.supplied_folder.empty();
  }
  if (!compilers_in_use) unused.supplied_folders = supplied_folders_in(project.prefix_folder);
  return unused;
}

}  // namespace provision
