#include "flow/pinning.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "flow/found_components.hpp"
#include "flow/remembered_pins.hpp"
#include "flow/user_files.hpp"
#include "gpu/verdict.hpp"
#include "lock/coverage.hpp"
#include "prefix/folder.hpp"
#include "source/layout.hpp"
#include "store/intake.hpp"

namespace provision {
namespace {

Asker asker_of(Pinning mode) { return mode == Pinning::for_shell ? Asker::shell : Asker::project; }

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
void settle_automatic_versions(Request& request, Constraints& constraints, LazyDriver& driver) {
  const bool runs_here = Platform::named(request.platform).same_machine(Platform::host());
  const Version& locked_before = constraints.precedents->first_cuda();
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

Pinned Pinner::pin(const Request& asked, const std::vector<Path>& user_files, Pinning mode) {
  pins_.team_lock(); // read it now, so that a damaged lock is the first thing reported
  const Archives files = hash_user_files(supplies_.facts, supplies_.fetcher, user_files);
  const Request request = completed(asked, files, mode);
  std::optional<Pinned> pinned = find_locked(request, mode);
  if (pinned) {
    require_usable(*pinned, files);
    tell_where_it_is_kept(*pinned, pinned->origin == PinOrigin::fallback);
  } else {
    require_unlocked(request, mode);
    require_user_files(request, user_files);
    pinned = pin_anew(request, files, mode);
  }
  add_tools(*pinned, mode);
  // An update keeps no byte ranges from the old lock, only those that this machine has learnt.
  pinned->is_update = mode == Pinning::update;
  if (pinned->is_update) add_partial_downloads(*pinned);
  if (pinned->standing == Pinned::Standing::unsaved)
    precedents_for(request, mode).add(pinned->entry.pin);
  return *pinned;
}

Request Pinner::completed(const Request& asked, const Archives& user_files, Pinning mode) {
  if (!asked.wants_auto() && !asked.cuda.is_torchs()) return asked;
  const Sources& sources = supplies_.sources;
  Availability availability{
      .is_locked = [&](const Request& request) { return find_locked(request, mode).has_value(); },
      .resolve = [&](const Request& request) { ask_sources(request, user_files, mode); },
      .folder_of_absences =
          state_folder(pins_.file_of(PinOrigin::shell).parent_path()) / "facts" /
          ("absent-" + short_id({asked.cuda.str(), asked.platform, join(sources.listed_names()),
                                 sources.server().address("")})),
      .trusts_absences = mode != Pinning::update};
  if (pins_.is_locked()) availability.resolve = nullptr;
  return with_found_components(asked, needs_.uses_to_add(asked), availability);
}

std::optional<Pinned> Pinner::find_locked(const Request& request, Pinning mode) {
  auto pinned = mode == Pinning::update ? std::nullopt : pins_.find(request, asker_of(mode));
  const std::string mismatch = pinned ? needs_.mismatch_with_torch(pinned->entry) : "";
  if (mismatch.empty()) return pinned;
  // These pins are private to this checkout, so they may follow PyTorch without an update.
  if (pinned->origin == PinOrigin::shell || pinned->origin == PinOrigin::fallback)
    return std::nullopt;
  throw Error("PyTorch no longer matches the lock", mismatch,
              "activate the PyTorch that the project was locked with, or run `cuda-provision lock "
              "--update`");
}

void Pinner::add_partial_downloads(Pinned& pinned) {
  // Byte ranges alone are no reason to rewrite a lock in a format that its older release cannot
  // read.
  const bool may_change =
      pinned.standing == Pinned::Standing::unsaved ||
      (pinned.standing == Pinned::Standing::locked && pinned.origin == PinOrigin::project &&
       !pins_.is_locked() && pins_.team_lock().has_current_format() &&
       can_create(pins_.file_of(PinOrigin::project)));
  if (!may_change) return;
  bool changed = false;
  for (Archive& archive : pinned.entry.pin.archives) {
    const bool stands = archive.partial && archive.partial->rules >= layout_rules &&
                        has_sound_ranges(archive) && !supplies_.fetcher.has_refused_ranges(archive);
    const auto learnt = stands ? std::nullopt : partial_download_learnt(supplies_.store, archive);
    if (!learnt || learnt == archive.partial) continue;
    archive.partial = learnt;
    if (pinned.standing == Pinned::Standing::locked)
      report::say("The lock now has the byte ranges that later installs need of " + archive.name);
    changed = true;
  }
  if (changed) pinned.standing = Pinned::Standing::unsaved;
}

void Pinner::save(const std::vector<Pinned>& pins) {
  pins_.save(pins);
  if (!supplies_.store.is_writable()) return;
  for (const Pinned& pinned : pins) {
    // A shell's pin may have come from a fallback, so pin_anew decides whether to remember it.
    if (pinned.origin == PinOrigin::project || pinned.origin == PinOrigin::read_only_project)
      remember_pin(supplies_.facts, pinned.entry);
  }
}

void Pinner::require_usable(const Pinned& pinned, const Archives& user_files) const {
  const auto& [request, pin] = pinned.entry;
  const std::string update = "run `cuda-provision lock --update " + request.flags() + "`";
  if (!supplies_.sources.allows_all(pin.all_archives())) {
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
        supplies_.fetcher.local(file)->string() + " is not the file that the lock pins",
        fmt::format("expected sha256 {}\nreceived sha256 {}", join(locked, " or "), file.sha256),
        "use the pinned file, or " + update);
  }
}

void Pinner::require_unlocked(const Request& request, Pinning mode) const {
  if (!pins_.is_locked()) return;
  const std::string lock = pins_.file_of(PinOrigin::project).string();
  throw Error(mode == Pinning::update ? "cannot update " + lock
                                      : fmt::format("{} has no entry for {} on {}", lock,
                                                    request.flags(), request.platform),
              "CUDA_PROVISION_LOCKED forbids creating or changing the lock",
              "run `cuda-provision lock " + request.flags() + "` without it, and commit the lock");
}

Pinned Pinner::pin_anew(const Request& request, const Archives& user_files, Pinning mode) {
  const Server& server = supplies_.sources.server();
  const bool cannot_resolve = server.is_offline() && !server.is_folder();
  const bool may_reuse = mode == Pinning::for_shell || (mode != Pinning::update && cannot_resolve);
  const auto remembered = may_reuse ? remembered_pin(supplies_.facts, request) : std::nullopt;
  const Precedents& precedents = precedents_for(request, mode);
  const bool reuses =
      remembered && supplies_.sources.allows_all(remembered->all_archives()) &&
      (precedents.first_cuda().empty() || precedents.has_release("cuda", remembered->cuda));
  const Resolution resolution =
      reuses ? Resolution{*remembered} : resolve_anew(request, user_files, mode);
  if (resolution.by_fallback && pins_.team_lock().find(request) != nullptr)
    throw outage_error("cannot update " + request.flags());

  Pinned pinned{{request, resolution.pin},
                pins_.origin_for_new_pin(asker_of(mode), resolution.by_fallback),
                Pinned::Standing::unsaved};
  if (pinned.origin == PinOrigin::shell && !resolution.by_fallback && supplies_.store.is_writable())
    remember_pin(supplies_.facts, pinned.entry);
  tell_where_it_is_kept(pinned, resolution.by_fallback);
  return pinned;
}

// This reads no archive except the user's own.
Resolution Pinner::ask_sources(const Request& asked, const Archives& user_files, Pinning mode) {
  Request request = needs_.with_torchs_versions(asked);
  Constraints constraints{.precedents = &precedents_for(asked, mode)};
  check_pairing(request);
  if (!user_files.empty()) {
    constraints.supplied = read_user_files(supplies_.store, supplies_.fetcher, user_files, request);
    check_pairing(request);
  }
  settle_automatic_versions(request, constraints, driver_);
  Resolution resolution = resolve(request, supplies_.sources, constraints);
  resolution.is_for_this_machine = constraints.cuda_fits || constraints.product_fits;
  return resolution;
}

// Like ask_sources, but also downloads an old installer whose SHA-256 is not published.
Resolution Pinner::resolve_anew(const Request& asked, const Archives& user_files, Pinning mode) {
  Resolution resolution = ask_sources(asked, user_files, mode);
  if (resolution.is_for_this_machine) {
    report::say(fmt::format("Chose {}, the newest that runs on {}", resolution.pin.title(),
                            describe_machine(driver_.get())));
  }
  check_user_products(supplies_.store, supplies_.fetcher, resolution.pin,
                      Platform::named(asked.platform));
  learn_missing_hashes(supplies_.store, supplies_.fetcher, resolution.pin.archives);
  return resolution;
}

void Pinner::add_tools(Pinned& pinned, Pinning mode) {
  const LockEntry* before = pins_.team_lock().find(pinned.entry.request);
  if (mode == Pinning::update && before != nullptr) {
    for (const auto& locked : before->pin.tools)
      add_tools_for(Platform::named(locked.first), pinned, mode);
  }
  try {
    add_tools_for(Platform::host(), pinned, mode);
  } catch (const Error& problem) {
    // Only warn, because the entry is still useful on the target's own machines.
    if (mode == Pinning::for_build || mode == Pinning::for_shell) throw;
    report::warn(fmt::format("the entry for {} has no tools for a cross build on this machine: {}",
                             pinned.entry.request.platform, problem.with_cause()));
  }
}

void Pinner::add_tools_for(const Platform& build_machine, Pinned& pinned, Pinning mode) {
  Pin& pin = pinned.entry.pin;
  const auto request = tools_request(pinned.entry, build_machine);
  if (!request || pin.tools.contains(build_machine.name)) return;
  if (const auto locked = mode == Pinning::update
                              ? std::nullopt
                              : pins_.find_tools(pinned, build_machine, asker_of(mode))) {
    pin.tools[build_machine.name] = *locked;
    return;
  }
  require_unlocked(pinned.entry.request, mode);
  Resolution tools = resolve(*request, supplies_.sources,
                             {.precedents = &precedents_for(pinned.entry.request, mode)});
  const bool by_fallback = pinned.origin == PinOrigin::fallback;
  if (tools.by_fallback && !by_fallback && mode != Pinning::for_shell)
    throw outage_error("cannot pin the build machine's tools");
  learn_missing_hashes(supplies_.store, supplies_.fetcher, tools.pin.archives);
  pin.tools[build_machine.name] = tools.pin.archives;
  pinned.origin = pins_.origin_for_new_pin(asker_of(mode), by_fallback);
  pinned.standing = Pinned::Standing::unsaved;
}

Precedents& Pinner::precedents_for(const Request& request, Pinning mode) {
  if (!precedents_) {
    precedents_.emplace();
    for (const LockEntry& entry :
         mode == Pinning::update ? std::vector<LockEntry>() : pins_.team_lock().entries())
      (*precedents_)[entry.request.cuda.str()].add(entry.pin);
  }
  return (*precedents_)[request.cuda.str()];
}

void Pinner::tell_where_it_is_kept(const Pinned& pinned, bool by_fallback) const {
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
             pinned.standing == Pinned::Standing::unsaved) {
    report::warn(fmt::format("{} cannot be written, so the pin is kept in {}",
                             pins_.file_of(PinOrigin::project).string(), file));
  }
}

}  // namespace provision
