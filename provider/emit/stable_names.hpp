// Maintains cuda-X.Y.cmake and cuda-X.Y.ini, fixed names that lead to one prefix. A file of the
// user's with such a name is left alone, and one of ours that they edited is set aside.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

Path stable_name(const Installation& installation, const std::string& extension);

// Points both files at the installation. Without `move`, they keep leading to another prefix if
// they already do.
void write_stable_names(const Installation& installation, bool move);

// Removes those that lead to this installation.
void remove_stable_names(const Installation& installation);

}  // namespace provision
