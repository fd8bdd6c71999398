// Puts the pin's DLLs beside a Windows program. Windows has no run path, and it looks in the
// program's folder before it looks at PATH.

#pragma once

#include "guard/rules.hpp"

namespace provision {

// Makes hard links where it can, and else copies. Several build steps may call it at once.
void place_dlls(const PinRules& rules, const Path& folder);

}  // namespace provision
