// Places the archives that are kept whole, such as Nsight's, whose programs find their files by
// relative paths.

#pragma once

#include "prefix/plan.hpp"

namespace provision {

// Whether the archive goes into the prefix as one unchanged tree. An unknown component that has
// headers, libraries or programs does not: it is sorted into the toolkit's usual folders.
bool is_placed_whole(const StoredArchive& stored);

// Also plans links in bin/ to the tool's commands, except on Windows.
Plan place_whole_tree(const StoredArchive& stored, const Platform& platform);

// Whether the path is in a tool's tree. In a cross build, tools come from the build machine's
// archives.
bool is_in_tool_tree(const std::string& path);

// Windows has no links, so there each command gets a script in bin/.
void write_command_scripts(const Plan& plan, const Platform& platform, const Path& into);

}  // namespace provision
