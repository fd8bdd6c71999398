// Keeps a build from silently using another toolkit's header for a component that the pin lacks.

#pragma once

// What a build needs to know to use an installation and nothing else.

#include "prefix/installation.hpp"

namespace provision {

// Compilers also search folders such as /usr/local/include, where another toolkit may have headers
// that the pin lacks. This writes a folder with an #error header for each of them, which says what
// to add to the request.
// Returns the folder, or an empty path if the machine has no such headers.
Path write_blocking_headers(const Installation& installation);

}  // namespace provision
