// Finds the C++ compilers on this machine, and asks each for its family and version.

#pragma once

#include <optional>
#include <vector>

#include "host/msvc.hpp"
#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

// The real compiler behind a name, a link or a ccache shim. Empty if there is none.
Path locate_compiler(const std::string& name_or_path);
// A hash that changes when the compiler is upgraded.
std::string compiler_fingerprint(const Path& path);

// Returns nothing unless the program is a GCC, Clang or MSVC that builds for the platform.
std::optional<HostCompiler> identify_compiler(const Path& path, const Platform& platform,
                                              SavedResults& saved_results);

// The C++ compiler that a project gets when it names none.
Path default_compiler(const Platform& platform);

std::vector<HostCompiler> installed_compilers(const Platform& platform, SavedResults& saved_results,
                                              const MsvcLimits& limits = {});

// Whether the catalog lists the compiler as supported. Only a trial compile is proof.
bool is_listed_for(const HostCompiler& compiler, const Version& cuda);

// Sorts into the order in which to try them: the project's own compiler, then listed before
// unlisted ones, then the project's compiler family, then the newest.
void order_candidates(std::vector<HostCompiler>& compilers, const HostCompiler* projects_own,
                      const Version& cuda);

}  // namespace provision
