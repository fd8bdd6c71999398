#include "flow/workspace.hpp"

#include "prefix/folder.hpp"
#include "store/fetched_client.hpp"

namespace provision {

Workspace::Workspace(const Settings& settings)
    : store(settings.cache),
      project(Project::find(settings.paths, store)),
      // The package clients get private folders, because their state may hold credentials.
      sources(
          settings.sources, Server(settings.mirror, settings.offline),
          [this] { return store.make_private_folder(); },
          [this] { return fetch_micromamba(store, fetcher); }),
      fetcher(sources),
      saved_results(store, state_folder(project.prefix_folder) / "facts"),
      pins(project,
           {.locked = settings.locked,
            .may_fall_back = sources.is_default_order() && !sources.server().is_mirror(),
            .is_allowed =
                [this](const Pin& pin) { return sources.allows_all(pin.all_archives()); }}),
      needs(project.folder, settings.build),
      pinner(pins, needs, services(), driver) {}

}  // namespace provision
