// An MSVC toolset finds its headers, libraries and tools only through the variables that
// vcvarsall.bat sets. This captures them once, for the trial compile, the smoke test and the build.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// The helper's hidden command that prints its environment as JSON, in UTF-8 whatever the code page
// is.
constexpr const char* print_environment_command = "__environment";

// The variables that vcvarsall.bat sets for that cl.exe. Folder lists hold only the toolset's and
// the SDK's folders. Empty for a compiler outside a Visual Studio, which relies on the user's own
// variables.
StringMap capture_msvc_environment(const Path& compiler, const Path& work_folder);

// False once one of its folders is gone, as after an upgrade of the Windows SDK.
bool msvc_environment_holds(const StringMap& environment);

}  // namespace provision
