#pragma once

// What an install says of this machine, before the download and after it.

#include "gpu/smoke.hpp"

namespace provision {

enum class SmokeMode { automatic, required, off };

// Warns of what will keep programs from running here; under `required`, throws.
Verdict check_machine(const Installation& installation, const Driver& driver, SmokeMode mode);

// Warns or throws as the result and the mode demand.
void act_on_smoke_report(const SmokeReport& smoke, const Verdict& verdict, SmokeMode mode);

// Throws unless the pin can serve one of CMake's Visual Studio generators.
void require_msbuild_files(const LockEntry& entry);

void warn_of_missing_windows_files(const Installation& installation);

}  // namespace provision
