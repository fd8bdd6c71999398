// Writes two CMake files for each product of the pin: a Find module that works with any toolkit,
// and a package file through which find_package() finds it in the prefix.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

void write_product_finders(const Installation& installation, const Path& into);

}  // namespace provision
