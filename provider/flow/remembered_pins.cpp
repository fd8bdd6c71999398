#include "flow/remembered_pins.hpp"

#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

std::string remembered_pin_key(const Request& request) {
  return "pin-" + short_id({request.flags(), request.platform});
}

// Another release that shares the store may have written an entry that this one cannot read.
std::optional<LockEntry> readable_entry(const Json& fact) try {
  return entry_from_json(fact);
} catch (const std::exception& problem) {
  report::detail(std::string("passing over a remembered pin: ") + problem.what());
  return std::nullopt;
}

}  // namespace

std::optional<Pin> remembered_pin(const Facts& facts, const Request& request) {
  const bool depends_on_machine =
      request.cuda.is_automatic() || request.has_automatic_product() || request.follows_torch();
  const auto fact = depends_on_machine ? std::nullopt : facts.get(remembered_pin_key(request));
  auto entry = fact ? readable_entry(*fact) : std::nullopt;
  if (!entry) return std::nullopt;
  // Byte ranges are only trusted from the project's own lock.
  for (Archive& archive : entry->pin.archives) archive.partial.reset();
  return entry->pin;
}

std::vector<LockEntry> remembered_pins(const Facts& facts) {
  std::vector<LockEntry> entries;
  for (const Json& fact : facts.all("pin-")) {
    if (auto entry = readable_entry(fact)) entries.push_back(std::move(*entry));
  }
  return entries;
}

void remember_pin(Facts& facts, const LockEntry& entry) {
  if (entry.request.archives == 0) facts.put(remembered_pin_key(entry.request), to_json(entry));
}

}  // namespace provision
