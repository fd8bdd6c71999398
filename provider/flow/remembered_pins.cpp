#include "flow/remembered_pins.hpp"

#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

// A project may set its own mirror, whose answer must not stand for another server's.
std::string resolved_pin_key(const Request& request, const Server& server) {
  return "resolved-" + short_id({request.flags(), request.platform, server.address("")});
}

std::string used_pin_key(const Request& request) {
  return "pin-" + short_id({request.flags(), request.platform});
}

// Another release that shares the store may have written an entry that this one cannot read.
std::optional<LockEntry> readable_entry(const Json& saved) try {
  return entry_from_json(saved);
} catch (const std::exception& problem) {
  report::detail(std::string("passing over a remembered pin: ") + problem.what());
  return std::nullopt;
}

std::optional<Pin> load_pin(const SavedResults& saved_results, const Request& request,
                            const std::string& key) {
  const bool depends_on_machine =
      request.cuda.is_automatic() || request.has_automatic_product() || request.follows_torch();
  const auto saved = depends_on_machine ? std::nullopt : saved_results.get(key);
  auto entry = saved ? readable_entry(*saved) : std::nullopt;
  if (!entry) return std::nullopt;
  // Byte ranges are only trusted from the project's own lock.
  for (Archive& archive : entry->pin.archives) archive.partial.reset();
  return entry->pin;
}

void save_pin(SavedResults& saved_results, const LockEntry& entry, const std::string& key) {
  if (entry.request.archives == 0) saved_results.put(key, to_json(entry));
}

Request with_exact_versions(const LockEntry& entry) {
  Request request = entry.request;
  request.cuda = WantedVersion::of(entry.pin.cuda);
  for (WantedComponent& component : request.components) {
    if (entry.pin.products.contains(component.name))
      component.version = WantedVersion::of(entry.pin.version_of(component.name));
  }
  return request;
}

}  // namespace

std::optional<Pin> resolved_pin(const SavedResults& saved_results, const Request& request,
                                const Server& server) {
  return load_pin(saved_results, request, resolved_pin_key(request, server));
}

void remember_resolved_pin(SavedResults& saved_results, const LockEntry& entry,
                           const Server& server) {
  save_pin(saved_results, entry, resolved_pin_key(entry.request, server));
}

std::optional<Pin> last_used_pin(const SavedResults& saved_results, const Request& request) {
  return load_pin(saved_results, request, used_pin_key(request));
}

std::vector<LockEntry> last_used_pins(const SavedResults& saved_results) {
  std::vector<LockEntry> entries;
  for (const Json& saved : saved_results.all("pin-")) {
    if (auto entry = readable_entry(saved)) entries.push_back(std::move(*entry));
  }
  return entries;
}

void remember_used_pin(SavedResults& saved_results, const LockEntry& entry) {
  save_pin(saved_results, entry, used_pin_key(entry.request));
}

std::string flags_that_select(const SavedResults& saved_results, const LockEntry& entry,
                              const Server& server) {
  const Request& request = entry.request;
  const auto resolved = resolved_pin(saved_results, request, server);
  if (resolved && resolved->id() == entry.pin.id()) return request.flags();
  // A mirror that is a folder is asked even offline, and may have a newer release.
  if (!server.is_folder() && last_used_pin(saved_results, request))
    return request.flags() + " --offline";
  return with_exact_versions(entry).flags();
}

}  // namespace provision
