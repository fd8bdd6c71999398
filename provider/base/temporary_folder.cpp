#include "base/temporary_folder.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

Path owner_file(Path folder) { return folder += ".owner"; }

void discard_temporary_folder(const Path& folder, std::unique_ptr<FileLock> owner) {
  try {
    remove_tree(folder);
    owner.reset();
    fs::remove(owner_file(folder));
  } catch (const fs::filesystem_error& problem) {
    report::detail(std::string("left for a later sweep: ") + problem.what());
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder(const Path& parent) : path_(parent / random_id()) {
  // Keep sweeps out until the owner file is locked, or they would take us for dead.
  const FileLock sweeping(parent / "sweep", "temporary folders");
  owner_ = std::make_unique<FileLock>(owner_file(path_), "a temporary folder");
  make_folders(path_);
}

TemporaryFolder::~TemporaryFolder() { discard_temporary_folder(path_, std::move(owner_)); }

bool TemporaryFolder::while_none_is_alive(const Path& parent, const std::function<void()>& work) {
  sweep(parent);
  const FileLock sweeping(parent / "sweep", "temporary folders");
  for (const Path& path : list_folder(parent)) {
    if (path.extension() == ".owner" && !FileLock::try_take(path)) return false;
  }
  work();
  return true;
}

std::vector<Path> TemporaryFolder::sweep(const Path& parent) {
  std::vector<Path> alive;
  std::vector<std::pair<Path, std::unique_ptr<FileLock>>> dead;
  if (!is_folder(parent)) return alive;
  {
    const FileLock sweeping(parent / "sweep", "temporary folders");
    for (Path path : list_folder(parent)) {
      if (path.extension() != ".owner") continue;
      auto owner = FileLock::try_take(path);
      path.replace_extension();
      if (owner) {
        dead.emplace_back(path, std::move(owner));
      } else {
        alive.push_back(path);
      }
    }
  }
  for (auto& [path, owner] : dead) discard_temporary_folder(path, std::move(owner));
  return alive;
}

}  // namespace provision
