#pragma once

// Places the archives that are kept whole, such as Nsight's, whose programs find their files by
// relative paths.

#include "prefix/plan.hpp"

namespace provision {

// Whether the store has all of the archive's files, and they belong in the prefix as one tree. An
// unknown component with headers, libraries or programs is sorted into the toolkit's folders.
bool is_placed_whole(const Stored& stored);

// With links in bin/ to its commands, except on Windows.
Plan place_whole_tree(const Stored& stored, const Platform& platform);

// Whether the path is in the tree of a tool, which in a cross build is the build machine's.
bool is_in_tool_tree(const std::string& path);

// Windows has no links, so there each command gets a script in bin/.
void write_command_scripts(const Plan& plan, const Platform& platform, const Path& into);

}  // namespace provision
