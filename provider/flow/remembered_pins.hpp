// The store remembers the pin that was last resolved for each request. `env`, `exec` and offline
// projects reuse it.

#pragma once

#include "lock/entry.hpp"
#include "store/saved_results.hpp"

namespace provision {

std::optional<Pin> remembered_pin(const SavedResults& saved_results, const Request& request);
std::vector<LockEntry> remembered_pins(const SavedResults& saved_results);
void remember_pin(SavedResults& saved_results, const LockEntry& entry);

}  // namespace provision
