// Turns the flags that name a toolkit into requests, or into a prefix.

#pragma once

#include "cli/commands.hpp"
#include "flow/install.hpp"

namespace provision {

// One request for each --platform. Without --cuda, every request of the project that matches the
// other flags.
std::vector<Request> all_requests(const Arguments& arguments, ProjectPins& pins);

// The request that the flags name. Without --cuda, the one last used, or the only one in the lock.
Request one_request(const Arguments& arguments, ProjectPins& pins, Requester requester);

InstallOptions install_options(const Arguments& arguments, const Request& request);

// The prefix that --root names, or else the one for the request, which is created if necessary.
Installation selected_installation(const Arguments& arguments, Workspace& workspace);

}  // namespace provision
