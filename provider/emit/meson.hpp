#pragma once

#include "prefix/installation.hpp"

namespace provision {

// The native or cross file for Meson's own cuda language.
std::string meson_machine_text(const Installation& installation);

// The scripts that this file names as compilers, by their names beside the guard.
StringMap meson_compiler_scripts(const Installation& installation);

// What the subproject needs, each fact as a list of words.
Json meson_facts(const Installation& installation);

}  // namespace provision
