#pragma once

// For each product of the pin, a CMake finder that works with any toolkit, and a package file by
// which find_package() reaches it in the prefix.

#include "prefix/installation.hpp"

namespace provision {

void write_product_finders(const Installation& installation, const Path& into);

}  // namespace provision
