#pragma once

// Paths that stay the same when the pin changes, for editors and debuggers: `current` leads to the
// toolkit last installed, and `clangd` to what the project's .clangd names.

#include "prefix/installation.hpp"

namespace provision {

// The toolkit, and headers that make up for what clangd expects of it.
Path clangd_folder(const Installation& installation);
void write_clangd_folder(const Installation& installation, const Path& header_guards);

// A file of the user's under such a name is left alone.
void point_editor_links_at(const Installation& installation);
void remove_editor_links_to(const Installation& installation);

}  // namespace provision
