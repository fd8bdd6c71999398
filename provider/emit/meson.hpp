// Generates what Meson needs to use an installation.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// The native or cross file for Meson's own cuda language.
std::string meson_machine_text(const Installation& installation);

// The scripts that the machine file names as compilers, by file name. They go beside the guard.
StringMap meson_compiler_scripts(const Installation& installation);

// The values that our Meson subproject reads. Each is a list of strings.
Json meson_values(const Installation& installation);

}  // namespace provision
