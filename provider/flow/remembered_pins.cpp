#include "flow/remembered_pins.hpp"

#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

std::string remembered_pin_key(const Request& request) {
  return "pin-" + short_id({request.flags(), request.platform});
}

// Another release that shares the store may have written an entry that this one cannot read.
std::optional<LockEntry> readable_entry(const Json& saved) try {
  return entry_from_json(saved);
} catch (const std::exception& problem) {
  report::detail(std::string("passing over a remembered pin: ") + problem.what());
  return std::nullopt;
}

}  // namespace

std::optional<Pin> remembered_pin(const SavedResults& saved_results, const Request& request) {
  const bool depends_on_machine =
      request.cuda.is_automatic() || request.has_automatic_product() || request.follows_torch();
  const auto saved =
      depends_on_machine ? std::nullopt : saved_results.get(remembered_pin_key(request));
  auto entry = saved ? readable_entry(*saved) : std::nullopt;
  if (!entry) return std::nullopt;
  // Byte ranges are only trusted from the project's own lock.
  for (Archive& archive : entry->pin.archives) archive.partial.reset();
  return entry->pin;
}

std::vector<LockEntry> remembered_pins(const SavedResults& saved_results) {
  std::vector<LockEntry> entries;
  for (const Json& saved : saved_results.all("pin-")) {
    if (auto entry = readable_entry(saved)) entries.push_back(std::move(*entry));
  }
  return entries;
}

void remember_pin(SavedResults& saved_results, const LockEntry& entry) {
  if (entry.request.archives == 0)
    saved_results.put(remembered_pin_key(entry.request), to_json(entry));
}

}  // namespace provision
