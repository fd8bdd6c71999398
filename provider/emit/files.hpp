#pragma once

#include "prefix/installation.hpp"

namespace provision {

// Writes the toolchain file, the Meson machine file, the pkg-config files, the profile and the
// record into `into`: the installation's folder, or one that is about to become it.
// A file that is already right is left alone.
void write_generated_files(const Installation& installation, const Path& into);

Path cmake_toolchain_file(const Installation& installation);
// native.ini, or cross.ini in a cross build.
Path meson_machine_file(const Installation& installation);

}  // namespace provision
