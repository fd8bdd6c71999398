// Writes all the generated files of a prefix.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// Writes the toolchain file, the Meson machine file, the pkg-config files, nvcc.profile, the guard
// and provision.json. `into` is the installation's folder, or the one that is about to become it.
// Files that are already right are not touched.
void write_generated_files(const Installation& installation, const Path& into);

Path cmake_toolchain_file(const Installation& installation);
// native.ini, or cross.ini in a cross build.
Path meson_machine_file(const Installation& installation);

}  // namespace provision
