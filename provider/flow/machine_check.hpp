// The warnings and errors that an install gives about this machine, before and after the download.

#pragma once

#include "gpu/smoke.hpp"

namespace provision {

enum class SmokeMode { automatic, required, off };

// Warns about anything that will stop programs from running here. With SMOKE required, it throws
// instead.
DriverVerdict check_machine(const Installation& installation, const Driver& driver, SmokeMode mode);

// Warns or throws, depending on the smoke test's result and the mode.
void act_on_smoke_report(const SmokeReport& smoke, const DriverVerdict& verdict, SmokeMode mode);

// Throws unless the pin has the files that CMake's Visual Studio generators need.
void require_msbuild_files(const LockEntry& entry);

void warn_of_missing_windows_files(const Installation& installation);

}  // namespace provision
