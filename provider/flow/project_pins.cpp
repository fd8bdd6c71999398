#include "flow/project_pins.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "lock/coverage.hpp"

namespace provision {

Path ProjectPins::file_of(PinOrigin origin) const {
  if (origin == PinOrigin::project) return project_.lock_file;
  return project_.prefix_folder / (origin == PinOrigin::fallback ? "fallback.lock" : "local.lock");
}

std::vector<PinOrigin> ProjectPins::origins_for(Asker asker) const {
  std::vector<PinOrigin> origins{PinOrigin::project};
  if (rules_.locked) return origins;
  const bool is_read_only = !can_create(project_.lock_file);
  if (is_read_only) origins.push_back(PinOrigin::read_only_project);
  if (rules_.may_fall_back) origins.push_back(PinOrigin::fallback);
  if (asker == Asker::shell && !is_read_only) origins.push_back(PinOrigin::shell);
  return origins;
}

const Lock& ProjectPins::lock_of(PinOrigin origin) {
  const Path file = file_of(origin);
  if (!locks_.contains(file)) locks_.emplace(file, Lock::read(file));
  return locks_.at(file);
}

std::optional<Pinned> ProjectPins::find(const Request& request, Asker asker) {
  for (const PinOrigin origin : origins_for(asker)) {
    const Lock& lock = lock_of(origin);
    if (const LockEntry* entry = lock.find(request)) return Pinned{*entry, origin};
    // A fallback pin must not be reused for other requests, because NVIDIA may be reachable again.
    const LockEntry* larger =
        origin == PinOrigin::fallback ? nullptr : lock.find_covering(request, rules_.is_allowed);
    if (larger == nullptr) continue;
    const LockEntry cut{request, narrowed(larger->pin, request)};
    // Give the subset an entry of its own where we may. Otherwise it would change as soon as the
    // lock gained a newer entry that covers it.
    if (rules_.locked || asker == Asker::shell)
      return Pinned{cut, origin, Pinned::Standing::covered};
    return Pinned{cut, origin_for_new_pin(asker, false), Pinned::Standing::unsaved};
  }
  return std::nullopt;
}

std::optional<Archives> ProjectPins::find_tools(const Pinned& target, const Platform& build_machine,
                                                Asker asker) {
  const auto& [request, pin] = target.entry;
  const auto native = tools_request(target.entry, build_machine);
  for (const PinOrigin origin : native ? origins_for(asker) : std::vector<PinOrigin>()) {
    if (origin == PinOrigin::fallback && target.origin != PinOrigin::fallback) continue;
    const Lock& lock = lock_of(origin);
    const LockEntry* same = lock.find(request);
    if (same != nullptr && same->pin.id() == pin.id() &&
        same->pin.tools.contains(build_machine.name))
      return same->pin.tools.at(build_machine.name);
    if (const LockEntry* entry = lock.find(*native)) return entry->pin.archives;
    if (const LockEntry* larger = lock.find_covering(*native, rules_.is_allowed))
      return narrowed(larger->pin, *native).archives;
  }
  return std::nullopt;
}

std::optional<Pinned> ProjectPins::last_pinned() {
  const auto last = project_.last_use();
  auto pinned = last ? find(last->request, Asker::project) : std::nullopt;
  // A request whose entry was removed does not count, even if another entry covers it.
  return pinned && (pinned->standing == Pinned::Standing::locked || last->is_covered)
             ? pinned
             : std::nullopt;
}

std::vector<LockEntry> ProjectPins::entries(Asker asker) {
  std::vector<LockEntry> all;
  Lock seen;
  for (const PinOrigin origin : origins_for(asker)) {
    for (const LockEntry& entry : lock_of(origin).entries()) {
      if (seen.find(entry.request) != nullptr) continue;
      seen.put({entry.request, {}});
      all.push_back(entry);
    }
  }
  return all;
}

std::optional<Request> ProjectPins::last_used() {
  const auto pinned = last_pinned();
  return pinned ? std::optional(pinned->entry.request) : std::nullopt;
}

Request ProjectPins::meant_by_version(const Request& request) {
  if (!request.components.empty() || request.archives != 0 ||
      (request.cuda.numbers.empty() && !request.cuda.is_torchs()))
    return request;
  const auto is_of_that_version = [&](const LockEntry& entry) {
    return entry.request.platform == request.platform && provides(entry, request) &&
           (!request.cuda.is_torchs() || entry.request.cuda.is_torchs());
  };
  if (const auto last = last_pinned(); last && is_of_that_version(last->entry))
    return last->entry.request;
  std::vector<LockEntry> fitting = entries(Asker::project);
  std::erase_if(fitting, [&](const LockEntry& entry) { return !is_of_that_version(entry); });
  return fitting.size() == 1 ? fitting.front().request : request;
}

std::vector<Request> ProjectPins::requests_for_bare_command(Asker asker) {
  std::vector<LockEntry> candidates = entries(Asker::project);
  if (candidates.empty()) candidates = entries(asker);
  std::vector<Request> requests;
  requests.reserve(candidates.size());
  for (const LockEntry& entry : candidates) requests.push_back(entry.request);
  return requests;
}

PinOrigin ProjectPins::origin_for_new_pin(Asker asker, bool by_fallback) const {
  const bool is_read_only = !can_create(project_.lock_file);
  // The next `lock --update` moves fallback pins into the team's lock, which must not happen to a
  // shell's pin.
  if (by_fallback && (asker == Asker::project || is_read_only)) return PinOrigin::fallback;
  if (asker == Asker::shell) return PinOrigin::shell;
  return is_read_only ? PinOrigin::read_only_project : PinOrigin::project;
}

void ProjectPins::save(const std::vector<Pinned>& pins) {
  std::map<Path, std::vector<const Pinned*>> by_file;
  for (const Pinned& pinned : pins) {
    if (pinned.standing == Pinned::Standing::unsaved)
      by_file[file_of(pinned.origin)].push_back(&pinned);
  }
  for (const auto& [file, new_entries] : by_file) {
    if (file != project_.lock_file) project_.prepare_prefix_folder();
    Lock::edit(file, [&added = new_entries](Lock& lock) {
      for (const Pinned* pinned : added) {
        for (const Archive& archive : pinned->is_update ? pinned->entry.pin.archives : Archives())
          lock.forget_partial_download(archive);
        lock.put(pinned->entry);
      }
    });
    locks_.erase(file);
  }
}

std::vector<Request> ProjectPins::prune(const std::vector<Request>& kept) {
  if (rules_.locked) {
    throw Error("cannot prune " + project_.lock_file.string(),
                "CUDA_PROVISION_LOCKED forbids changing the lock", "run it without that");
  }
  std::vector<Request> dropped;
  Lock::edit(project_.lock_file, [&](Lock& lock) {
    const Lock& before = locks_.insert_or_assign(project_.lock_file, lock).first->second;
    for (const Request& request : kept) {
      if (before.find(request) != nullptr) continue;
      throw Error("cannot prune " + project_.lock_file.string(),
                  "it has no entry for " + request.flags() + ", which is to stay",
                  "run `cuda-provision lock --update " + request.flags() +
                      "` first, when its source is in reach");
    }
    for (const LockEntry& entry : before.entries()) lock.remove(entry.request);
    for (const Platform& platform : Platform::all()) {
      for (Request request : kept) {
        request.platform = platform.name;
        // Copy in the tools that it shared with an entry that is being removed.
        auto pinned = find(request, Asker::project);
        if (!pinned || before.find(request) == nullptr) continue;
        if (const auto tools = find_tools(*pinned, Platform::host(), Asker::project))
          pinned->entry.pin.tools.emplace(Platform::host().name, *tools);
        lock.put(pinned->entry);
      }
    }
    for (const LockEntry& entry : before.entries()) {
      if (lock.find(entry.request) == nullptr) dropped.push_back(entry.request);
    }
  });
  locks_.erase(project_.lock_file);
  return dropped;
}

}  // namespace provision
