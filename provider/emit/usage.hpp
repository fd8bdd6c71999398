#pragma once

// What a build needs to know to use an installation and nothing else.

#include "catalog/components.hpp"
#include "prefix/installation.hpp"

namespace provision {

// The component's library, and those that go with it, as far as the toolkit has them.
Strings libraries_to_link(const Installation& installation, const Component& component);

// Compilers also search folders such as /usr/local/include, where another toolkit may have the
// headers that this one lacks. This writes a folder of headers that stop the build and say what
// to add, and returns it; empty if the machine has no such headers.
Path write_header_guards(const Installation& installation);

}  // namespace provision
