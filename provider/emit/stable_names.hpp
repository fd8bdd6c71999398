#pragma once

// cuda-X.Y.cmake and cuda-X.Y.ini, which lead to one prefix. A file of the user's under such a name
// is left alone, and one of ours that they have edited is set aside.

#include "prefix/installation.hpp"

namespace provision {

Path stable_name(const Installation& installation, const std::string& extension);

// Points them at the installation. Without `move`, only if they lead to no other prefix.
void write_stable_names(const Installation& installation, bool move);

// Removes those that lead to this installation.
void remove_stable_names(const Installation& installation);

}  // namespace provision
