#pragma once

// An MSVC toolset finds its headers, libraries and tools only through the variables that its
// vcvarsall.bat sets. They are captured here, once, for the trial, the smoke test and the build.

#include "prefix/installation.hpp"

namespace provision {

// The helper's hidden command that prints its environment as JSON, whatever the code page is.
constexpr const char* print_environment_command = "__environment";

// What vcvarsall.bat sets for that cl.exe. A list of folders holds only the toolset's and the
// SDK's. Empty for a compiler outside a Visual Studio, which goes by the user's own variables.
StringMap capture_msvc_environment(const Path& compiler, const Path& work_folder);

// False once a folder of it has gone, as when the Windows SDK was upgraded.
bool msvc_environment_holds(const StringMap& environment);

}  // namespace provision
