#pragma once

// What any project last resolved for some words. It serves a shell, and a project that is offline.

#include "lock/entry.hpp"
#include "store/facts.hpp"

namespace provision {

std::optional<Pin> remembered_pin(const Facts& facts, const Request& request);
std::vector<LockEntry> remembered_pins(const Facts& facts);
void remember_pin(Facts& facts, const LockEntry& entry);

}  // namespace provision
