// Switches a prefix's programs to its compat driver if this machine needs it and can use it, and
// back otherwise.

#pragma once

#include "flow/workspace.hpp"
#include "prefix/installation.hpp"

namespace provision {

// Returns the driver that the programs will use.
Driver switch_compat_driver(Workspace& workspace, const Installation& installation);

}  // namespace provision
