// Maintains two links for editors and debuggers, whose paths stay the same when the pin changes.
// `current` leads to the toolkit last installed, and `clangd` to the folder that the project's
// .clangd names.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// Holds a link to the toolkit, and placeholder headers that clangd expects.
Path clangd_folder(const Installation& installation);
void write_clangd_folder(const Installation& installation, const Path& blocking_headers);

// A file of the user's with one of those names is left alone.
void point_editor_links_at(const Installation& installation);
void remove_editor_links_to(const Installation& installation);

}  // namespace provision
