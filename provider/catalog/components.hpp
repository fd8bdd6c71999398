#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// One row of data/components.json. CONTRIBUTING.md explains the fields.
struct Component {
  enum class Role { core, library, tool, product };

  std::string name;
  std::string title;
  Role role = Role::library;
  Version since;
  Version folded_before;
  bool linux_only = false;
  bool windows_only = false;
  bool only_static = false;
  std::map<std::string, Version> needs;
  Strings loads;
  Strings stems;
  Strings required;
  std::string library;
  Strings companions;
  Strings cmake;
  Strings nvidia;
  Strings conda;
  Version conda_split_from;
  int conda_newest_gcc = 0;
  std::string conda_static;
  Strings pip;
  Strings apt;
  std::string licence;

  [[nodiscard]] bool exists_in(const Version& cuda, const Platform& platform) const;
};

constexpr std::string_view static_suffix = "_static";

std::string without_static(const std::string& name);

const std::vector<Component>& components();
// By our name or NVIDIA's; null if there is none.
const Component* find_component(std::string_view name);
// Whose file this is, by its path in a prefix; null for the compiler's and the runtime's.
const Component* owner_of(std::string_view prefix_path);

// The given components, the core, and all that they need in that release.
Strings with_dependencies(const Strings& names, const Version& cuda, const Platform& platform);

// What these can do without, but would otherwise load from another toolkit on the machine.
Strings loaded_by(const Strings& names);

}  // namespace provision
