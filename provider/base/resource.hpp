// Access to the files that are compiled into the helper.

#pragma once

#include <map>
#include <string_view>

namespace provision {

// The data files and templates, by their path in the repository.
const std::map<std::string_view, std::string_view>& resources();

// The guard executable, built for this machine.
std::string_view guard_bytes();

inline std::string_view resource(std::string_view name) { return resources().at(name); }

}  // namespace provision
