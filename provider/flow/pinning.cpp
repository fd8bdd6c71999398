#include "flow/pinning.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "flow/auto_components.hpp"
#include "flow/remembered_pins.hpp"
#include "gpu/verdict.hpp"
#include "lock/coverage.hpp"
#include "prefix/folder.hpp"
#include "source/layout.hpp"
#include "store/add_archives.hpp"
#include "user_files/user_files.hpp"

namespace provision {
namespace {

Requester requester_of(PinMode mode) {
  return mode == PinMode::for_shell ? Requester::shell : Requester::project;
}

void require_user_files(const Request& request, const std::vector<Path>& paths) {
  for (const Path& path : paths) {
    if (is_file(path) || is_folder(path)) continue;
    throw Error("cannot read " + path.string(), "there is no such file or folder",
                "correct ARCHIVES (--archive for the command)");
  }
  if (request.archives != paths.size()) {
    throw Error("cannot resolve " + request.flags(), "the lock does not keep the paths of ARCHIVES",
                "name the files with --archive");
  }
}

// Limits `auto` versions to what this machine can run. Without a GPU, it uses the release that the
// lock already has for `auto`.
void limit_auto_versions(Request& request, Constraints& constraints, LazyDriver& driver) {
  const bool runs_here = Platform::named(request.platform).same_machine(Platform::host());
  const Version& locked_before = constraints.earlier_pins->first_cuda();
  if (request.cuda.is_automatic() && !locked_before.empty() &&
      (!runs_here || driver.get().state != Driver::State::ok)) {
    request.cuda = WantedVersion::of(locked_before);
  } else if (request.cuda.is_automatic() || (request.has_automatic_product() && runs_here)) {
    constrain_to_machine(constraints, request, runs_here ? driver.get() : Driver());
  }
}

Error outage_error(const std::string& what) {
  return {what, "NVIDIA is out of reach, and an outage must not change the project's pin",
          "try again later, or name other sources with --sources"};
}

}  // namespace

PinResult Pinner::pin(const Request& asked, const std::vector<Path>& user_files, PinMode mode) {
  pins_.team_lock();  // read it now, so that a damaged lock is the first thing reported
  const Archives files = hash_user_files(services_.saved_results, services_.fetcher, user_files);
  const Request request = expand_request(asked, files, mode);
  std::optional<PinResult> pinned = find_locked(request, mode);
  if (pinned) {
    require_usable(*pinned, files);
    warn_unless_in_team_lock(*pinned, pinned->origin == PinOrigin::fallback);
  } else {
    require_unlocked(request, mode);
    require_user_files(request, user_files);
    pinned = make_new_pin(request, files, mode);
  }
  add_tools(*pinned, mode);
  // An update keeps no byte ranges from the old lock, only those that this machine has learnt.
  pinned->is_update = mode == PinMode::update;
  if (pinned->is_update) record_byte_ranges(*pinned);
  if (pinned->lock_state == PinResult::LockState::unsaved)
    earlier_pins_for(request, mode).add(pinned->entry.pin);
  return *pinned;
}

Request Pinner::expand_request(const Request& asked, const Archives& user_files, PinMode mode) {
  if (!asked.wants_auto() && !asked.cuda.is_torch()) return asked;
  const Sources& sources = services_.sources;
  Availability availability{
      .is_locked = [&](const Request& request) { return find_locked(request, mode).has_value(); },
      .resolve =
          [&](const Request& request) {
            ask_sources(request, user_files, mode, Fallback::allowed);
          },
      .absences_folder =
          state_folder(pins_.file_of(PinOrigin::shell).parent_path()) / "facts" /
          ("absent-" + short_id({asked.cuda.str(), asked.platform, join(sources.listed_names()),
                                 sources.server().address("")})),
      .trusts_saved_absences = mode != PinMode::update};
  if (pins_.is_locked()) availability.resolve = nullptr;
  return expand_auto_components(asked, needs_.uses_to_add(asked), availability);
}

std::optional<PinResult> Pinner::find_locked(const Request& request, PinMode mode) {
  auto pinned = mode == PinMode::update ? std::nullopt : pins_.find(request, requester_of(mode));
  const std::string mismatch = pinned ? needs_.mismatch_with_torch(pinned->entry) : "";
  if (mismatch.empty()) return pinned;
  // These pins are private to this checkout, so they may follow PyTorch without an update.
  if (pinned->origin == PinOrigin::shell || pinned->origin == PinOrigin::fallback)
    return std::nullopt;
  throw Error("PyTorch no longer matches the lock", mismatch,
              "activate the PyTorch that the project was locked with, or run `cuda-provision lock "
              "--update`");
}

void Pinner::record_byte_ranges(PinResult& pinned) {
  // Byte ranges alone are no reason to rewrite a lock in a format that its older release cannot
  // read.
  const bool may_change =
      pinned.lock_state == PinResult::LockState::unsaved ||
      (pinned.lock_state == PinResult::LockState::locked && pinned.origin == PinOrigin::project &&
       !pins_.is_locked() && pins_.team_lock().has_current_format() &&
       can_create(pins_.file_of(PinOrigin::project)));
  if (!may_change) return;
  bool changed = false;
  for (Archive& archive : pinned.entry.pin.archives) {
    const bool ranges_are_valid = archive.partial && archive.partial->rules >= layout_rules &&
                                  has_valid_ranges(archive) &&
                                  !services_.fetcher.has_refused_ranges(archive);
    const auto learnt =
        ranges_are_valid ? std::nullopt : partial_download_learnt(services_.store, archive);
    if (!learnt || learnt == archive.partial) continue;
    archive.partial = learnt;
    if (pinned.lock_state == PinResult::LockState::locked)
      report::say("The lock now has the byte ranges that later installs need of " + archive.name);
    changed = true;
  }
  if (changed) pinned.lock_state = PinResult::LockState::unsaved;
}

void Pinner::save(const std::vector<PinResult>& pins) {
  pins_.save(pins);
  if (!services_.store.is_writable()) return;
  for (const PinResult& pinned : pins) {
    // A shell's pin may have come from a fallback, so make_new_pin decides whether to remember it.
    if (pinned.origin == PinOrigin::project || pinned.origin == PinOrigin::read_only_project)
      remember_used_pin(services_.saved_results, pinned.entry);
  }
}

void Pinner::require_usable(const PinResult& pinned, const Archives& user_files) const {
  const auto& [request, pin] = pinned.entry;
  // The command does not see the project's SOURCES, so the hint passes them on.
  const Strings listed = services_.sources.listed_names();
  const std::string update = fmt::format("run `cuda-provision lock --update {}{}`", request.flags(),
                                         listed.empty() ? "" : " --sources " + join(listed, ","));
  if (!services_.sources.allows_all(pin.all_archives())) {
    throw Error(
        fmt::format("the lock pins {} from {}", pin.title(), join(pin.source_names(), " and ")),
        "SOURCES or CUDA_PROVISION_SOURCES excludes that, and a locked archive is never swapped "
        "for another",
        "allow that source, or " + update);
  }
  Strings locked;
  for (const Archive& archive : pin.archives) {
    if (archive.is_users_file()) locked.push_back(archive.sha256);
  }
  for (const Archive& file : user_files) {
    if (contains(locked, file.sha256)) continue;
    throw Error(
        services_.fetcher.local(file)->string() + " is not the file that the lock pins",
        fmt::format("expected sha256 {}\nreceived sha256 {}", join(locked, " or "), file.sha256),
        "use the pinned file, or " + update);
  }
}

void Pinner::require_unlocked(const Request& request, PinMode mode) const {
  if (!pins_.is_locked()) return;
  const std::string lock = pins_.file_of(PinOrigin::project).string();
  throw Error(mode == PinMode::update ? "cannot update " + lock
                                      : fmt::format("{} has no entry for {} on {}", lock,
                                                    request.flags(), request.platform),
              "CUDA_PROVISION_LOCKED forbids creating or changing the lock",
              "run `cuda-provision lock " + request.flags() + "` without it, and commit the lock");
}

// Makes a pin for a request that no lock has.
PinResult Pinner::make_new_pin(const Request& request, const Archives& user_files, PinMode mode) {
  const Resolution resolution = reuse_or_resolve(request, user_files, mode);
  if (resolution.by_fallback && pins_.team_lock().find(request) != nullptr)
    throw outage_error("cannot update " + request.flags());

  PinResult pinned{{request, resolution.pin},
                   pins_.origin_for_new_pin(requester_of(mode), resolution.by_fallback),
                   PinResult::LockState::unsaved};
  if (pinned.origin == PinOrigin::shell && !resolution.by_fallback && services_.store.is_writable())
    remember_used_pin(services_.saved_results, pinned.entry);
  warn_unless_in_team_lock(pinned, resolution.by_fallback);
  return pinned;
}

// flow/remembered_pins.hpp says when each kind of remembered pin may be reused.
Resolution Pinner::reuse_or_resolve(const Request& request, const Archives& user_files,
                                    PinMode mode) {
  const Server& server = services_.sources.server();
  SavedResults& saved_results = services_.saved_results;
  const EarlierPins& earlier_pins = earlier_pins_for(request, mode);
  const bool has_earlier_pins = !earlier_pins.first_cuda().empty();
  const auto if_it_fits = [&](const std::optional<Pin>& pin) {
    const bool fits = pin && services_.sources.allows_all(pin->all_archives()) &&
                      (!has_earlier_pins || earlier_pins.has_release("cuda", pin->cuda));
    return fits ? pin : std::nullopt;
  };

  if (mode != PinMode::update && server.is_offline() && !server.is_folder()) {
    if (const auto pin = if_it_fits(last_used_pin(saved_results, request))) return {*pin};
  }
  std::optional<Pin> for_outage;
  if (mode == PinMode::for_shell) {
    if (const auto pin = if_it_fits(resolved_pin(saved_results, request, server))) return {*pin};
    for_outage = if_it_fits(last_used_pin(saved_results, request));
  }
  try {
    Resolution resolution = resolve_with_hashes(
        request, user_files, mode, for_outage ? Fallback::forbidden : Fallback::allowed);
    // With earlier pins, the releases and hashes may have come from this project's lock.
    if (!resolution.by_fallback && !has_earlier_pins && services_.store.is_writable())
      remember_resolved_pin(saved_results, {request, resolution.pin}, server);
    return resolution;
  } catch (const Error& problem) {
    if (problem.kind != Error::Kind::unavailable || !for_outage) throw;
    report::say("Using the store's " + for_outage->title() + ", as the server is out of reach");
    return {*for_outage};
  }
}

// Resolves the request. It unpacks no archive except the user's own.
Resolution Pinner::ask_sources(const Request& asked, const Archives& user_files, PinMode mode,
                               Fallback fallback) {
  Request request = needs_.with_pytorch_versions(asked);
  Constraints constraints{.earlier_pins = &earlier_pins_for(asked, mode), .fallback = fallback};
  check_pairing(request);
  if (!user_files.empty()) {
    constraints.user_files =
        read_user_files(services_.store, services_.fetcher, user_files, request);
    check_pairing(request);
  }
  limit_auto_versions(request, constraints, driver_);
  Resolution resolution = resolve(request, services_.sources, constraints);
  resolution.is_for_this_machine = constraints.cuda_fits || constraints.product_fits;
  return resolution;
}

// Like ask_sources, but also downloads an old installer whose SHA-256 is not published.
Resolution Pinner::resolve_with_hashes(const Request& asked, const Archives& user_files,
                                       PinMode mode, Fallback fallback) {
  Resolution resolution = ask_sources(asked, user_files, mode, fallback);
  if (resolution.is_for_this_machine) {
    report::say(fmt::format("Chose {}, the newest that runs on {}", resolution.pin.title(),
                            describe_machine(driver_.get())));
  } else if (asked.follows_torch()) {
    report::say(fmt::format("Chose {}, to match PyTorch", resolution.pin.title()));
  }
  check_user_products(services_.store, services_.fetcher, resolution.pin,
                      Platform::named(asked.platform));
  learn_missing_hashes(services_.store, services_.fetcher, resolution.pin.archives);
  return resolution;
}

void Pinner::add_tools(PinResult& pinned, PinMode mode) {
  const LockEntry* before = pins_.team_lock().find(pinned.entry.request);
  if (mode == PinMode::update && before != nullptr) {
    for (const auto& locked : before->pin.tools)
      add_tools_for(Platform::named(locked.first), pinned, mode);
  }
  try {
    add_tools_for(Platform::host(), pinned, mode);
  } catch (const Error& problem) {
    // Only warn, because the entry is still useful on the target's own machines.
    if (mode == PinMode::for_build || mode == PinMode::for_shell) throw;
    report::warn(fmt::format("the entry for {} has no tools for a cross build on this machine: {}",
                             pinned.entry.request.platform, problem.with_cause()));
  }
}

void Pinner::add_tools_for(const Platform& build_machine, PinResult& pinned, PinMode mode) {
  Pin& pin = pinned.entry.pin;
  const auto request = tools_request(pinned.entry, build_machine);
  if (!request || pin.tools.contains(build_machine.name)) return;
  if (const auto locked = mode == PinMode::update
                              ? std::nullopt
                              : pins_.find_tools(pinned, build_machine, requester_of(mode))) {
    pin.tools[build_machine.name] = *locked;
    return;
  }
  require_unlocked(pinned.entry.request, mode);
  Resolution tools = resolve(*request, services_.sources,
                             {.earlier_pins = &earlier_pins_for(pinned.entry.request, mode)});
  const bool by_fallback = pinned.origin == PinOrigin::fallback;
  if (tools.by_fallback && !by_fallback && mode != PinMode::for_shell)
    throw outage_error("cannot pin the build machine's tools");
  learn_missing_hashes(services_.store, services_.fetcher, tools.pin.archives);
  pin.tools[build_machine.name] = tools.pin.archives;
  pinned.origin = pins_.origin_for_new_pin(requester_of(mode), by_fallback);
  pinned.lock_state = PinResult::LockState::unsaved;
}

EarlierPins& Pinner::earlier_pins_for(const Request& request, PinMode mode) {
  if (!earlier_pins_) {
    earlier_pins_.emplace();
    for (const LockEntry& entry :
         mode == PinMode::update ? std::vector<LockEntry>() : pins_.team_lock().entries())
      (*earlier_pins_)[entry.request.cuda.str()].add(entry.pin);
  }
  return (*earlier_pins_)[request.cuda.str()];
}

void Pinner::warn_unless_in_team_lock(const PinResult& pinned, bool by_fallback) const {
  const std::string file = pins_.file_of(pinned.origin).string();
  const Strings sources = pinned.entry.pin.source_names();
  if (by_fallback) {
    const char* retry = pinned.origin == PinOrigin::shell ? "delete that file"
                                                          : "run `cuda-provision lock --update`";
    report::warn(fmt::format(
        "NVIDIA was out of reach, so {} comes from {} and is locked only in {}.\n"
        "To pin it for everyone, add SOURCES {} to the request. To try NVIDIA again, {}.",
        pinned.entry.pin.title(), join(sources, " and "), file, join(sources, " "), retry));
  } else if (pinned.origin == PinOrigin::read_only_project &&
             pinned.lock_state == PinResult::LockState::unsaved) {
    report::warn(fmt::format("{} cannot be written, so the pin is kept in {}",
                             pins_.file_of(PinOrigin::project).string(), file));
  }
}

}  // namespace provision
