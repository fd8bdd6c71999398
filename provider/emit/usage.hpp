// Keeps a build from silently using another toolkit's header for a component that the pin lacks.
#pragma once

// What a build needs to know to use an installation and nothing else.

#include "catalog/components.hpp"
#include "prefix/installation.hpp"

namespace provision {

// The component's library, and those that go with it, as far as the toolkit has them.
Strings libraries_to_link(const Installation& installation, const Component& component);

// Compilers also search folders such as /usr/local/include, where another toolkit may have headers
// that the pin lacks. This writes a folder with an #error header for each of them, which says what
// to add to the request.
// Returns the folder, or an empty path if the machine has no such headers.
Path write_header_guards(const Installation& installation);

}  // namespace provision
