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

  // A DLL that some versions load, and that NVIDIA does not ship.
  struct ForeignDll {
    std::string file;
    Version from;
    Version before;
  };

  // A library that CUDA has dropped, so that no component can bring it.
  struct Retired {
    std::string library;
    Version from;
    std::string advice;
  };

  std::string name;
  std::string title;
  Role role = Role::library;
  Version since;
  Version folded_before;
  bool linux_only = false;
  bool windows_only = false;
  bool only_static = false;
  bool pip_has_parts = false;
  bool may_be_users_own = false;
  bool version_is_label = false;
  bool only_by_name = false;
  std::string whole_in;
  std::string only_folder_of;
  std::string extra_folder;
  Strings commands;
  std::map<std::string, Version> needs;
  Strings static_needs;
  Strings loads;
  std::map<std::string, VersionRange> brings;
  Strings other_names;
  Strings stems;
  Strings required;
  std::string library;
  Strings linked_too;
  Strings companions;
  Strings other_libraries;
  Strings cmake;
  Strings link_names;
  Strings nvidia;
  Strings nvidia_extras;
  Strings conda;
  Version conda_split_from;
  int conda_newest_gcc = 0;
  std::string conda_static;
  Strings pip;
  Version pip_since;
  Strings apt;
  std::string licence;
  std::string keyword;
  Strings version_headers;
  Strings version_macros;
  std::string cuda_version_function;
  bool loads_by_full_version = false;
  Version loads_plain_nvrtc_before;
  bool has_smoke_check = false;
  Strings root_variables;
  Strings part_variables;
  ForeignDll foreign_dll;
  Retired retired;

  [[nodiscard]] bool is_product() const { return role == Role::product; }
  // What to write in a request to get it, as in "add cublas to COMPONENTS".
  [[nodiscard]] std::string how_to_ask() const;
  [[nodiscard]] bool exists_in(const Version& cuda, const Platform& platform) const;
};

constexpr std::string_view static_suffix = "_static";
// The component with a newer driver's libraries, and its folder in a prefix.
constexpr const char* compat_component = "compat";

std::string without_static(const std::string& name);

const std::vector<Component>& components();
// The components that have releases of their own.
std::vector<const Component*> products();
// The products that also have an argument and a flag of their own.
std::vector<const Component*> keyword_products();
// Whether the name, with or without _static, is a product's.
bool is_product(const std::string& name);
// "CUDA" for the toolkit, else the product's title.
std::string product_title(const std::string& product);

// Files that show a folder of headers or of libraries to be some toolkit's.
Strings toolkit_signs();

// By our name or NVIDIA's; null if there is none.
const Component* find_component(std::string_view name);
// Whose file this is, by its path in a prefix; null for the compiler's and the runtime's.
const Component* owner_of(std::string_view prefix_path);

// The given components, the core, and all that they need in that release.
Strings with_dependencies(const Strings& names, const Version& cuda, const Platform& platform);

// Those that a pin of `names` also gets where its source has them.
Strings optional_components(const Strings& names, bool wants_all, const Version& cuda,
                            const Platform& platform);

// The other products that this version of a product gets, where a source has them.
Strings products_brought_by(const std::string& product, const Version& version);

// What these can do without, but would otherwise load from another toolkit on the machine.
Strings loaded_by(const Strings& names);

}  // namespace provision
