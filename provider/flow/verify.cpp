#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"
#include "flow/install.hpp"
#include "flow/upkeep.hpp"
#include "prefix/folder.hpp"

namespace provision {
namespace {

std::vector<Path> damage_of(const Path& files, const std::optional<Inventory>& inventory,
                            bool links_are_real) {
  if (!inventory) return {files};
  Inventory checked = *inventory;
  std::erase_if(checked,
                [&](const Record& record) { return !links_are_real && !record.is_file(); });
  std::vector<Path> damaged;
  for (const std::string& name : damage_in(files, checked, Scrutiny::thorough, false))
    damaged.push_back(files / name);
  return damaged;
}

void reinstall(Workspace& workspace, const Installation& installation) {
  const HostCompiler& compiler = installation.compiler;
  install(workspace,
          {.request = installation.entry.request,
           .architectures = architecture_names(installation.architectures),
           .host_compiler = compiler.supplied_folder.empty() ? compiler.path.string() : "",
           .smoke = SmokeMode::off});
}

void repair_all(Workspace& workspace, const std::vector<Path>& damaged) {
  // Without its bad files a folder fails the quick check too, and an install makes it anew.
  for (const Path& path : damaged) {
    if (!is_inside(path, workspace.store.area("trees"))) {
      remove_tree(path);
      continue;
    }
    const std::string key =
        path.lexically_relative(workspace.store.area("trees")).begin()->string();
    const FileLock lock(workspace.store.lock_file(key.substr(0, key.find('-'))), key);
    workspace.store.remove(key);
  }
  const std::vector<LockEntry> entries = locked_entries(workspace);
  for (const Installation& installation : installations_in(workspace.prefix_folder)) {
    const Pin& pin = installation.pin();
    if (std::any_of(entries.begin(), entries.end(), [&](const LockEntry& e) {
          return e.request == installation.entry.request && e.pin == pin;
        })) {
      take_in(workspace.store, workspace.fetcher, pin.archives, pin.components);
      reinstall(workspace, installation);
    } else if (!sound_inventory(installation.folder)) {
      report::say("Removing " + installation.folder.string() +
                  ", which is damaged and no longer in the lock");
      retire_tree(installation.folder, state_folder(workspace.prefix_folder));
    }
  }
}

}  // namespace

Verification verify(Workspace& workspace, bool repair) {
  std::vector<Path> folders = list_folder(workspace.store.area("trees"));
  const size_t trees = folders.size();
  for (const Path& folder : list_folder(workspace.prefix_folder)) {
    if (is_our_prefix(folder) || inventory_of(folder)) folders.push_back(folder);
  }
  std::vector<std::vector<Path>> damage(folders.size());
  {
    const report::Task task("Reading every file");
    run_parallel(folders.size(), os::cores(), [&](size_t i) {
      damage[i] = i < trees
                      ? damage_of(folders[i] / "files",
                                  parse_inventory(read_if_present(folders[i] / "inventory")), false)
                      : damage_of(folders[i], inventory_of(folders[i]), true);
    });
  }
  Verification result{folders.size()};
  for (const std::vector<Path>& paths : damage) append(result.damaged, paths);
  if (repair && !result.damaged.empty()) repair_all(workspace, result.damaged);
  return result;
}

}  // namespace provision
