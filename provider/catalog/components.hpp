// The components that a toolkit can be made of, with their dependencies and files.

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

  // A library that CUDA has removed, with advice on what to use instead.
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
  [[nodiscard]] bool has_libraries() const { return !library.empty() || !cmake.empty(); }
  // What to write in a request to get it, as in "add cublas to COMPONENTS".
  [[nodiscard]] std::string how_to_ask() const;
  [[nodiscard]] bool exists_in(const Version& cuda, const Platform& platform) const;
};

constexpr std::string_view static_suffix = "_static";
// The forward-compatibility component, which holds a newer driver's libraries. This is also the
// name of its folder in a prefix.
constexpr const char* compat_component = "compat";

std::string without_static(const std::string& name);

const std::vector<Component>& components();
// Products are the components that have releases of their own, such as cuDNN.
std::vector<const Component*> products();
// The products that have their own argument in cuda_provision() and their own command-line flag.
std::vector<const Component*> keyword_products();
// Whether the name, with or without _static, is a product's.
bool is_product(const std::string& name);
// "CUDA" for the toolkit, else the product's title.
std::string product_title(const std::string& product);

// File names whose presence shows that a folder holds a toolkit's headers or libraries.
Strings toolkit_marker_files();

// How the names of NVIDIA's headers and libraries start, in lower case. Stems that start otherwise,
// such as CUPTI's "checkpoint", are too common to identify a file outside a toolkit.
const Strings& nvidia_name_prefixes();
bool has_nvidia_name_prefix(std::string_view name);
// Looks a component up by our name or NVIDIA's. Returns null if there is none.
const Component* find_component(std::string_view name);
// The component that a file belongs to, by its path in a prefix. Null for files of nvcc and the
// runtime.
const Component* owner_of(std::string_view prefix_path);

// The given components, the core components, and everything that they need in that release.
Strings with_dependencies(const Strings& names, const Version& cuda, const Platform& platform);

// The components that a pin of `names` also gets if its source has them.
Strings optional_components(const Strings& names, bool wants_all, const Version& cuda,
                            const Platform& platform);

// The other products that are added with this version of a product, if a source has them.
Strings products_brought_by(const std::string& product, const Version& version);

// The components that these load at run time if they can. Left out of the pin, they would be loaded
// from another toolkit on the machine.
Strings loaded_by(const Strings& names);

}  // namespace provision
