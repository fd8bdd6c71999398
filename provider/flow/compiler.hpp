#pragma once

#include "flow/install.hpp"

namespace provision {

// The host compiler for an installation whose pin is known. Only the few archives that make up
// nvcc are fetched for this, so a refusal comes before the large download. The project remembers
// the choice, so it stands when the store is gone.
HostCompiler find_host_compiler(Workspace& workspace, const Installation& installation,
                                const InstallOptions& options);

}  // namespace provision
