#include "flow/pinning.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "flow/user_files.hpp"
#include "gpu/verdict.hpp"
#include "source/resolve.hpp"

namespace provision {
namespace {

// For a project that cannot be written to, and for pins that only a shell asked for.
Path local_lock(const Workspace& workspace) { return workspace.prefix_folder / "local.lock"; }
// An outage must not become a team's pin.
Path fallback_lock(const Workspace& workspace) { return workspace.prefix_folder / "fallback.lock"; }

bool may_fall_back(const Workspace& workspace) {
  return workspace.sources.is_default_order() && !workspace.sources.server().is_mirror();
}

std::vector<Path> lock_files(const Workspace& workspace) {
  std::vector<Path> files{workspace.lock_file, local_lock(workspace)};
  if (may_fall_back(workspace)) files.push_back(fallback_lock(workspace));
  return files;
}

Strings sources_of(const Pin& pin) {
  Strings names;
  for (const Archive& archive : pin.archives) {
    if (archive.source != "files") add_once(names, archive.source);
  }
  return names;
}

void tell_of_fallback(const Pinned& pinned) {
  const Strings sources = sources_of(pinned.entry.pin);
  report::warn(
      fmt::format("NVIDIA was out of reach, so {} comes from {} and is locked only in {}.\n"
                  "To pin it for everyone, add SOURCES {} to the request. To try NVIDIA again, run "
                  "`cuda-provision lock --update`.",
                  pinned.entry.pin.title(), join(sources, " and "), pinned.lock_file.string(),
                  join(sources, " ")));
}

bool all_allowed(const Workspace& workspace, const Pin& pin) {
  return std::all_of(pin.archives.begin(), pin.archives.end(),
                     [&](const Archive& a) { return workspace.sources.allows(a.source); });
}

void check_locked(const Workspace& workspace, const Pinned& pinned, const Archives& user_files) {
  const Pin& pin = pinned.entry.pin;
  const std::string update =
      "run `cuda-provision lock --update " + pinned.entry.request.flags() + "`";
  if (!all_allowed(workspace, pin)) {
    throw Error(
        fmt::format("the lock pins {} from {}", pin.title(), join(sources_of(pin), " and ")),
        "SOURCES or CUDA_PROVISION_SOURCES excludes that, and a locked archive is never swapped "
        "for another",
        "allow that source, or " + update);
  }
  Strings locked;
  for (const Archive& archive : pin.archives) {
    if (archive.source == "files") locked.push_back(archive.sha256);
  }
  for (const Archive& file : user_files) {
    if (contains(locked, file.sha256)) continue;
    throw Error(
        workspace.fetcher.local(file)->string() + " is not the file that the lock pins",
        fmt::format("expected sha256 {}\nreceived sha256 {}", join(locked, " or "), file.sha256),
        "use the pinned file, or " + update);
  }
}

std::string remembered_pin_key(const Request& request) {
  return "pin-" + short_id({request.flags(), request.platform});
}

// What another project resolved for the same words serves a shell, and a project that is offline.
std::optional<Pin> remembered_pin(const Workspace& workspace, const Request& request,
                                  Pinning mode) {
  const Server& server = workspace.sources.server();
  const bool cannot_resolve = server.is_offline() && !server.is_folder();
  const bool machine_specific =
      request.cuda == "auto" || request.cudnn == "auto" || request.archives != 0;
  if (machine_specific ||
      !(mode == Pinning::outside_lock || (mode == Pinning::keep && cannot_resolve)))
    return std::nullopt;
  const auto known = workspace.facts.get(remembered_pin_key(request));
  if (!known) return std::nullopt;
  Pin pin = entry_from_json(*known).pin;
  return all_allowed(workspace, pin) ? std::optional(pin) : std::nullopt;
}

// A few old installers have only a published MD5.
void learn_missing_hashes(Workspace& workspace, Pin& pin) {
  for (Archive& archive : pin.archives) {
    if (!archive.sha256.empty()) continue;
    workspace.store.require_writable(archive.file);
    workspace.fetcher.announce_licences({archive});
    const report::Task task("Fetching " + archive.file + " to learn its SHA-256");
    const FileLock lock(workspace.store.lock_file(archive.md5), archive.file);
    const Path folder = workspace.store.download_folder(archive.md5);
    archive.sha256 =
        workspace.fetcher.read(archive, folder, [&](Blob& blob) { archive.size = blob.size(); });
    archive.md5.clear();
    std::error_code only_saves_a_download;
    fs::rename(folder, workspace.store.download_folder(archive.sha256), only_saves_a_download);
  }
}

Resolution resolve_anew(Workspace& workspace, const Request& asked, const Archives& user_files,
                        const Lock& lock) {
  Request request = asked;
  Constraints constraints;
  check_pairing(request);
  if (!user_files.empty()) {
    constraints.supplied = read_user_files(workspace, user_files, request);
    if (constraints.supplied.cuda.size() > request.cuda_version().size())
      request.cuda = constraints.supplied.cuda.str();
    check_pairing(request);
  }
  for (const LockEntry& entry : lock.entries) {
    if (entry.request.cuda == asked.cuda) constraints.siblings.push_back(entry.pin);
  }
  const bool runs_here = Platform::named(request.platform).same_machine(Platform::host());
  const bool asks_machine = request.cuda == "auto" || (request.cudnn == "auto" && runs_here);
  if (request.cuda == "auto" && !constraints.siblings.empty() &&
      (!runs_here || workspace.driver().state != Driver::State::ok)) {
    request.cuda = constraints.siblings.front().cuda.str();
  } else if (asks_machine) {
    constrain_to_machine(constraints, request, runs_here ? workspace.driver() : Driver());
  }

  Resolution resolution = resolve(request, workspace.sources, constraints);
  if (constraints.cuda_fits || constraints.cudnn_fits) {
    report::say(fmt::format("Chose {}, the newest that runs on {}", resolution.pin.title(),
                            describe_machine(workspace.driver())));
  }
  check_user_cudnn(workspace, resolution.pin, Platform::named(request.platform));
  learn_missing_hashes(workspace, resolution.pin);
  return resolution;
}

}  // namespace

std::vector<LockEntry> locked_entries(const Workspace& workspace) {
  Lock all;
  for (const Path& file : lock_files(workspace)) {
    for (const LockEntry& entry : Lock::read(file).entries) {
      if (all.find(entry.request) == nullptr) all.entries.push_back(entry);
    }
  }
  return all.entries;
}

Pinned pin_request(Workspace& workspace, const Request& request,
                   const std::vector<Path>& user_files, Pinning mode,
                   const std::vector<Pinned>& unsaved) {
  const Lock project_lock = Lock::read(workspace.lock_file);
  const Archives files = hash_user_files(workspace, user_files);
  for (const Path& file : lock_files(workspace)) {
    if (mode == Pinning::update || (workspace.locked && file != workspace.lock_file)) break;
    // What only a shell asked for must still reach the project's lock when a build asks.
    if (file == local_lock(workspace) && mode == Pinning::keep && can_create(workspace.lock_file))
      continue;
    const Lock lock = file == workspace.lock_file ? project_lock : Lock::read(file);
    if (const LockEntry* entry = lock.find(request)) {
      Pinned pinned{*entry, file};
      check_locked(workspace, pinned, files);
      if (file == fallback_lock(workspace)) tell_of_fallback(pinned);
      return pinned;
    }
  }
  if (workspace.locked) {
    throw Error(
        mode == Pinning::update
            ? "cannot update " + workspace.lock_file.string()
            : fmt::format("{} has no entry for {} on {}", workspace.lock_file.string(),
                          request.flags(), request.platform),
        "CUDA_PROVISION_LOCKED forbids creating or changing the lock",
        "run `cuda-provision lock " + request.flags() + "` without it, and commit the lock");
  }
  for (const Path& path : user_files) {
    if (!is_file(path) && !is_folder(path))
      throw Error("cannot read " + path.string(), "there is no such file or folder",
                  "correct ARCHIVES (--archive for the command)");
  }
  if (request.archives != user_files.size()) {
    throw Error("cannot resolve " + request.flags(), "the lock does not keep the paths of ARCHIVES",
                "name the files with --archive");
  }

  Lock siblings = mode == Pinning::update ? Lock() : project_lock;
  for (const Pinned& other : unsaved) siblings.put(other.entry);
  const auto remembered = remembered_pin(workspace, request, mode);
  const Resolution resolution =
      remembered ? Resolution{*remembered} : resolve_anew(workspace, request, files, siblings);
  if (resolution.by_fallback && project_lock.find(request) != nullptr) {
    throw Error("cannot update " + request.flags(),
                "NVIDIA is out of reach, and an outage must not change the project's pin",
                "try again later, or name other sources with --sources");
  }
  const bool stays_local = mode == Pinning::outside_lock || !can_create(workspace.lock_file);
  Pinned pinned{{request, resolution.pin},
                resolution.by_fallback ? fallback_lock(workspace)
                : stays_local          ? local_lock(workspace)
                                       : workspace.lock_file,
                true};
  if (resolution.by_fallback) {
    tell_of_fallback(pinned);
  } else if (stays_local && mode != Pinning::outside_lock) {
    report::warn(fmt::format("{} cannot be written, so the pin is kept in {}",
                             workspace.lock_file.string(), pinned.lock_file.string()));
  }
  return pinned;
}

void save_pin(Workspace& workspace, const Pinned& pinned) {
  const bool by_fallback = pinned.lock_file == fallback_lock(workspace);
  if (pinned.is_new) {
    if (pinned.lock_file != workspace.lock_file) workspace.prepare_prefix_folder();
    Lock::edit(pinned.lock_file, [&](Lock& lock) { lock.put(pinned.entry); });
  }
  if (!by_fallback && pinned.entry.request.archives == 0 && workspace.store.is_writable())
    workspace.facts.put(remembered_pin_key(pinned.entry.request), to_json(pinned.entry));
}

std::optional<Request> tools_request(const LockEntry& target) {
  const Platform& platform = Platform::named(target.request.platform);
  if (platform.same_machine(Platform::host()) || platform.windows() != os::windows)
    return std::nullopt;
  Strings tools;
  for (const std::string& name : target.pin.components) {
    const Component* component = find_component(name);
    if (component != nullptr && component->role == Component::Role::tool) tools.push_back(name);
  }
  return make_request(target.pin.cuda.str(), "", tools, "");
}

}  // namespace provision
