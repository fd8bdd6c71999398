// Forward compatibility. The component compat holds a newer driver's libraries, which can work with
// an older driver's kernel module. Whether they do on this machine is found by loading them.

#pragma once

#include "gpu/driver.hpp"
#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

Path compat_folder(const Installation& installation);

// Whether the pin has compat, and the machine's driver is older than its CUDA.
bool needs_compat(const Pin& pin, const Driver& system_driver);

// The driver that the installation's programs should use here: the machine's own, or that of
// compat.
Driver driver_for(const Installation& installation, const Driver& system_driver,
                  SavedResults& saved_results);

// A hint that says how to add compat to the request. Empty if compat would not help.
std::string compat_offer(const Driver& driver, const Version& cuda);

}  // namespace provision
