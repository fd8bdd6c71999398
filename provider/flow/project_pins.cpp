#include "flow/project_pins.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "lock/coverage.hpp"

namespace provision {
namespace {

void require_entries_to_keep(const Lock& lock, const std::vector<Request>& kept, const Path& file) {
  for (const Request& request : kept) {
    if (lock.find(request) != nullptr) continue;
    throw Error("cannot prune " + file.string(),
                "it has no entry for " + request.flags() + ", which is to stay",
                "run `cuda-provision lock --update " + request.flags() +
                    "` first, when its source is in reach");
  }
}

}  // namespace

Path ProjectPins::file_of(PinOrigin origin) const {
  if (origin == PinOrigin::project) return project_.lock_file;
  return project_.prefix_folder / (origin == PinOrigin::fallback ? "fallback.lock" : "local.lock");
}

std::vector<PinOrigin> ProjectPins::origins_for(Requester requester) const {
  std::vector<PinOrigin> origins{PinOrigin::project};
  if (rules_.locked) return origins;
  const bool is_read_only = !can_create(project_.lock_file);
  if (is_read_only) origins.push_back(PinOrigin::read_only_project);
  if (rules_.may_fall_back) origins.push_back(PinOrigin::fallback);
  if (requester == Requester::shell && !is_read_only) origins.push_back(PinOrigin::shell);
  return origins;
}

const Lock& ProjectPins::lock_of(PinOrigin origin) {
  const Path file = file_of(origin);
  if (!locks_.contains(file)) locks_.emplace(file, Lock::read(file));
  return locks_.at(file);
}

std::optional<PinResult> ProjectPins::find(const Request& request, Requester requester) {
  for (const PinOrigin origin : origins_for(requester)) {
    const Lock& lock = lock_of(origin);
    if (const LockEntry* entry = lock.find(request)) return PinResult{*entry, origin};
    // A fallback pin must not be reused for other requests, because NVIDIA may be reachable again.
    const LockEntry* larger =
        origin == PinOrigin::fallback ? nullptr : lock.find_covering(request, rules_.is_allowed);
    if (larger == nullptr) continue;
    const LockEntry cut{request, pin_subset(larger->pin, request)};
    // Give the subset an entry of its own where we may. Otherwise it would change as soon as the
    // lock gained a newer entry that covers it.
    if (rules_.locked || requester == Requester::shell)
      return PinResult{cut, origin, PinResult::LockState::covered};
    return PinResult{cut, origin_for_new_pin(requester, false), PinResult::LockState::unsaved};
  }
  return std::nullopt;
}

std::optional<Archives> ProjectPins::find_tools(const PinResult& target,
                                                const Platform& build_machine,
                                                Requester requester) {
  const auto& [request, pin] = target.entry;
  const auto native = tools_request(target.entry, build_machine);
  for (const PinOrigin origin : native ? origins_for(requester) : std::vector<PinOrigin>()) {
    if (origin == PinOrigin::fallback && target.origin != PinOrigin::fallback) continue;
    const Lock& lock = lock_of(origin);
    const LockEntry* same = lock.find(request);
    if (same != nullptr && same->pin.id() == pin.id() &&
        same->pin.tools.contains(build_machine.name))
      return same->pin.tools.at(build_machine.name);
    if (const LockEntry* entry = lock.find(*native)) return entry->pin.archives;
    if (const LockEntry* larger = lock.find_covering(*native, rules_.is_allowed))
      return pin_subset(larger->pin, *native).archives;
  }
  return std::nullopt;
}

std::optional<PinResult> ProjectPins::last_pinned() {
  const auto last = project_.last_use();
  auto pinned = last ? find(last->request, Requester::project) : std::nullopt;
  // A request whose entry was removed does not count, even if another entry covers it.
  return pinned && (pinned->lock_state == PinResult::LockState::locked || last->is_covered)
             ? pinned
             : std::nullopt;
}

std::vector<LockEntry> ProjectPins::entries(Requester requester) {
  std::vector<LockEntry> all;
  Lock seen;
  for (const PinOrigin origin : origins_for(requester)) {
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

Request ProjectPins::request_for_version(const Request& request) {
  if (!request.components.empty() || request.archives != 0 ||
      (request.cuda.numbers.empty() && !request.cuda.is_torch()))
    return request;
  const auto is_of_that_version = [&](const LockEntry& entry) {
    return entry.request.platform == request.platform && provides(entry, request) &&
           (!request.cuda.is_torch() || entry.request.cuda.is_torch());
  };
  if (const auto last = last_pinned(); last && is_of_that_version(last->entry))
    return last->entry.request;
  std::vector<LockEntry> fitting = entries(Requester::project);
  std::erase_if(fitting, [&](const LockEntry& entry) { return !is_of_that_version(entry); });
  return fitting.size() == 1 ? fitting.front().request : request;
}

std::vector<Request> ProjectPins::default_requests(Requester requester) {
  std::vector<LockEntry> candidates = entries(Requester::project);
  if (candidates.empty()) candidates = entries(requester);
  std::vector<Request> requests;
  requests.reserve(candidates.size());
  for (const LockEntry& entry : candidates) requests.push_back(entry.request);
  return requests;
}

PinOrigin ProjectPins::origin_for_new_pin(Requester requester, bool by_fallback) const {
  const bool is_read_only = !can_create(project_.lock_file);
  // The next `lock --update` moves fallback pins into the team's lock, which must not happen to a
  // shell's pin.
  if (by_fallback && (requester == Requester::project || is_read_only)) return PinOrigin::fallback;
  if (requester == Requester::shell) return PinOrigin::shell;
  return is_read_only ? PinOrigin::read_only_project : PinOrigin::project;
}

void ProjectPins::save(const std::vector<PinResult>& pins) {
  std::map<Path, std::vector<const PinResult*>> by_file;
  for (const PinResult& pinned : pins) {
    if (pinned.lock_state == PinResult::LockState::unsaved)
      by_file[file_of(pinned.origin)].push_back(&pinned);
  }
  for (const auto& [file, new_entries] : by_file) {
    if (file != project_.lock_file) project_.prepare_prefix_folder();
    Lock::edit(file, [&added = new_entries](Lock& lock) {
      for (const PinResult* pinned : added) {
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
    require_entries_to_keep(before, kept, project_.lock_file);
    for (const LockEntry& entry : before.entries()) lock.remove(entry.request);
    for (const Platform& platform : Platform::all()) {
      for (Request request : kept) {
        request.platform = platform.name;
        // Copy in the tools that it shared with an entry that is being removed.
        auto pinned = find(request, Requester::project);
        if (!pinned || before.find(request) == nullptr) continue;
        if (const auto tools = find_tools(*pinned, Platform::host(), Requester::project))
          pinned->entry.pin.tools.emplace(Platform::host().name, *tools);
        lock.put(pinned->entry);
      }
    }
    for (const LockEntry& entry : before.entries()) {
      if (lock.find(entry.request) == nullptr) dropped.push_back(entry.request);
    }
  });
  locks_.erase(project_.lock_file);
  append(dropped, drop_shell_pins());
  return dropped;
}

// Otherwise `gc --prefixes` would keep the toolkit of every `env` and `exec` for ever.
std::vector<Request> ProjectPins::drop_shell_pins() {
  const Path file = file_of(PinOrigin::shell);
  // A read-only project has its own pins in that file too.
  if (!is_file(file) || !can_create(project_.lock_file)) return {};
  std::vector<Request> dropped;
  Lock::edit(file, [&](Lock& lock) {
    for (const LockEntry& entry : lock.entries()) dropped.push_back(entry.request);
    for (const Request& request : dropped) lock.remove(request);
  });
  locks_.erase(file);
  return dropped;
}

}  // namespace provision
