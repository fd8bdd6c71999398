#pragma once

// The one answer to "does this pin give what that request asks for?".

#include <optional>

#include "lock/entry.hpp"

namespace provision {

// Whether a build that has the entry's toolkit has all that is named. Any release is `latest` or
// `auto` here, and the platform and ARCHIVES are not looked at.
bool provides(const LockEntry& entry, const WantedComponent& wanted);
bool provides(const LockEntry& entry, const Request& request);

// Whether the request's own pin can be cut from the entry's, with no source being asked.
bool covers(const LockEntry& entry, const Request& request);

// That pin: the same releases and bytes, without what the request does not need.
Pin narrowed(const Pin& pin, const Request& request);

// In a cross build, the request for the programs that run on the build machine.
std::optional<Request> tools_request(const LockEntry& target, const Platform& build_machine);

}  // namespace provision
