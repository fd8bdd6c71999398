// Decides whether an existing lock entry satisfies another request.

#pragma once

#include <optional>

#include "lock/entry.hpp"

namespace provision {

// Whether the entry's toolkit has everything that is named. Any release satisfies `latest` and
// `auto` here. The platform and ARCHIVES are ignored.
bool provides(const LockEntry& entry, const WantedComponent& wanted);
bool provides(const LockEntry& entry, const Request& request);

// Whether the request's pin can be taken as a subset of the entry's, without asking any source.
bool covers(const LockEntry& entry, const Request& request);

// That subset: the same releases and archives, minus those that the request does not need.
Pin pin_subset(const Pin& pin, const Request& request);

// In a cross build, the request for the programs that run on the build machine.
std::optional<Request> tools_request(const LockEntry& target, const Platform& build_machine);

}  // namespace provision
