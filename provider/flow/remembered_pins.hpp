#pragma once

// The store remembers the pin that was last resolved for each request. `env`, `exec` and offline
// projects reuse it.

#include "lock/entry.hpp"
#include "store/facts.hpp"

namespace provision {

std::optional<Pin> remembered_pin(const Facts& facts, const Request& request);
std::vector<LockEntry> remembered_pins(const Facts& facts);
void remember_pin(Facts& facts, const LockEntry& entry);

}  // namespace provision
