// The store remembers two pins for each request, so that other folders can reuse them.
//
// The *resolved* pin came straight from the sources, and saves `env` and `exec` from asking again.
// The *last used* pin may have come from any project's lock, which anyone may have edited. So it
// serves only when the sources cannot be asked: offline, or for `env` and `exec` during an outage.

#pragma once

#include "lock/entry.hpp"
#include "source/server.hpp"
#include "store/saved_results.hpp"

namespace provision {

std::optional<Pin> resolved_pin(const SavedResults& saved_results, const Request& request,
                                const Server& server);
void remember_resolved_pin(SavedResults& saved_results, const LockEntry& entry,
                           const Server& server);

std::optional<Pin> last_used_pin(const SavedResults& saved_results, const Request& request);
std::vector<LockEntry> last_used_pins(const SavedResults& saved_results);
void remember_used_pin(SavedResults& saved_results, const LockEntry& entry);

// The flags with which `env` and `exec` select one of the last used pins, in any folder.
std::string flags_that_select(const SavedResults& saved_results, const LockEntry& entry,
                              const Server& server);

}  // namespace provision
