// Works out which components a project uses, by reading its build files and its sources.

#pragma once

#include "scan/uses.hpp"

namespace provision {

enum class BuildSystem { cmake, meson, other };

// Decides by the files in the project's top folder.
BuildSystem build_system_of(const Path& project);

Uses scan_project(BuildSystem system, const ScanSettings& settings);

}  // namespace provision
