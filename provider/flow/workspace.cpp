#include "flow/workspace.hpp"

#include "base/files.hpp"
#include "prefix/folder.hpp"
#include "store/fetched_client.hpp"

namespace provision {
namespace {

Path choose_prefix_folder(const Settings& settings) {
  if (!is_folder(settings.project)) {
    throw Error(Error::Kind::usage, "cannot use the project " + settings.project.string(),
                "there is no such folder", "correct --project");
  }
  if (!settings.prefix_folder.empty()) return normal_path(settings.prefix_folder);
  const Path usual = normal_path(settings.project) / ".cuda";
  return settings.build_folder.empty() || can_create(usual / "file")
             ? usual
             : normal_path(settings.build_folder) / ".cuda";
}

}  // namespace

bool can_create(const Path& file) {
  Path folder = file.parent_path();
  while (!is_folder(folder) && folder.has_relative_path()) folder = folder.parent_path();
  return os::can_write(folder);
}

Workspace::Workspace(const Settings& settings)
    : prefix_folder(choose_prefix_folder(settings)),
      lock_file(normal_path(settings.lock_file.empty() ? settings.project / "cuda-provision.lock"
                                                       : settings.lock_file)),
      locked(settings.locked),
      store(settings.cache),
      sources(
          settings.sources, Server(settings.mirror, settings.offline),
          [this] { return store.make_folder(); },
          [this] { return fetch_micromamba(store, fetcher); }),
      fetcher(sources),
      facts(store, state_folder(prefix_folder) / "facts") {}

void Workspace::prepare_prefix_folder() const {
  if (!can_create(prefix_folder / "file")) {
    throw Error("cannot write to " + prefix_folder.string(), "the folder is read-only",
                "name another in PREFIX (--prefix for the command)");
  }
  // PREFIX may be a folder that holds the user's own files, and git must go on seeing those.
  const bool is_ours = prefix_folder.filename() == ".cuda" || list_folder(prefix_folder).empty();
  if (is_ours && !is_file(prefix_folder / ".gitignore"))
    write_file(prefix_folder / ".gitignore", "*\n");
}

const Driver& Workspace::driver() {
  if (!driver_) driver_ = probe_driver();
  return *driver_;
}

}  // namespace provision
