#pragma once

#include "flow/workspace.hpp"
#include "prefix/installation.hpp"

namespace provision {

// Makes the programs of the installation's build trees load its compat if this machine needs it
// and can use it, and else not. Returns the driver that they get.
Driver fit_prefix_to_driver(Workspace& workspace, const Installation& installation);

}  // namespace provision
