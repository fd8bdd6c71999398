#pragma once

// What a build needs to know to use an installation and nothing else.

#include "catalog/components.hpp"
#include "prefix/installation.hpp"

namespace provision {

// The components with a library that programs link to.
std::vector<const Component*> linkable_components(const Installation& installation);

// Compilers also search folders such as /usr/local/include, where another toolkit may have the
// headers that this one lacks. This writes a folder of headers that stop the build and say what
// to add, and returns it; empty if the machine has no such headers.
Path write_header_guards(const Installation& installation);

}  // namespace provision
