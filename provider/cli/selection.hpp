#pragma once

// Turns the flags that name a toolkit into a request, or into a prefix.

#include "cli/commands.hpp"
#include "flow/install.hpp"

namespace provision {

// One for each --platform; with no --cuda, each in the lock that fits the other flags.
std::vector<Request> selected_requests(const Arguments& arguments, const Workspace& workspace);

// For the one request that the flags name.
InstallOptions install_options(const Arguments& arguments, const Workspace& workspace);

// The prefix of --root, or the one last installed for the request, or a new one.
Installation selected_installation(const Arguments& arguments, Workspace& workspace);

}  // namespace provision
