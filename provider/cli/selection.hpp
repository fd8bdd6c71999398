#pragma once

// Turns the flags that name a toolkit into requests, or into a prefix.

#include "cli/commands.hpp"
#include "flow/install.hpp"

namespace provision {

// One for each --platform; with no --cuda, each of the project's that fits the other flags.
std::vector<Request> all_requests(const Arguments& arguments, ProjectPins& pins);

// The one that the flags name; with no --cuda, the one last used, or the lock's only one.
Request one_request(const Arguments& arguments, ProjectPins& pins, Asker asker);

InstallOptions install_options(const Arguments& arguments, const Request& request);

// The prefix of --root, or the one for the request, which is made if need be.
Installation selected_installation(const Arguments& arguments, Workspace& workspace);

}  // namespace provision
