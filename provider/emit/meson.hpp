#pragma once

#include "prefix/installation.hpp"

namespace provision {

// The native or cross file for Meson's own cuda language.
std::string meson_machine_text(const Installation& installation, const Path& guards);

// What the subproject needs, as lines of key=value with tabs between the words of a list.
// Meson cannot read JSON.
std::string meson_answer(const Installation& installation, const StringMap& more);

}  // namespace provision
