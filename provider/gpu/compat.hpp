#pragma once

// The component compat holds a newer driver's libraries, which can work with an older driver's
// kernel module. Whether they do is found by trying them.

#include "gpu/driver.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

Path compat_folder(const Installation& installation);

// Whether the pin has compat, and the machine's driver is older than its CUDA.
bool needs_compat(const Pin& pin, const Driver& machines);

// The driver that the installation's programs should get on this machine.
Driver driver_for(const Installation& installation, const Driver& machines, Facts& facts);

// What to add to a request so that this CUDA runs here in full. Empty where compat is no cure.
std::string compat_offer(const Driver& driver, const Version& cuda);

}  // namespace provision
