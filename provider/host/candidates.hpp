#pragma once

#include <optional>
#include <vector>

#include "host/msvc.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

// The real driver behind a name, a link or a ccache shim; empty if there is none.
Path locate_compiler(const std::string& name_or_path);
// Changes when the compiler is upgraded.
std::string compiler_fingerprint(const Path& path);

// Nothing unless it is a GCC, Clang or MSVC that builds for the platform.
std::optional<HostCompiler> identify_compiler(const Path& path, const Platform& platform,
                                              Facts& facts);

// The C++ compiler that a project gets when it names none.
Path default_compiler(const Platform& platform);

std::vector<HostCompiler> installed_compilers(const Platform& platform, Facts& facts,
                                              const MsvcLimits& limits = {});

// By the catalog's table. Only a real compile is proof.
bool is_listed_for(const HostCompiler& compiler, const Version& cuda);

// The order in which to try them: the project's own, its family, newest first; unlisted ones last.
void order_candidates(std::vector<HostCompiler>& compilers, const HostCompiler* projects_own,
                      const Version& cuda);

}  // namespace provision
