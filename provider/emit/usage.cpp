#include "emit/usage.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "prefix/folder.hpp"

namespace provision {

std::vector<const Component*> linkable_components(const Installation& installation) {
  std::vector<const Component*> linkable;
  for (const Component& component : components()) {
    if (installation.pin().has(component.name) && !component.library.empty())
      linkable.push_back(&component);
  }
  return linkable;
}

bool needs_nvrtc_alias(const Installation& installation) {
  const Pin& pin = installation.pin();
  const auto loads_plain_name = [&](const Component& component) {
    return pin.has(component.name) &&
           pin.version_of(component.name) < component.loads_plain_nvrtc_before;
  };
  return pin.has("nvrtc") &&
         std::any_of(components().begin(), components().end(), loads_plain_name) &&
         !installation.is_external() && !installation.platform().windows();
}

Strings companions_of(const Installation& installation, const Component& component) {
  Strings files;
  Strings names =
      with_dependencies({component.name}, installation.pin().cuda, installation.platform());
  for (const std::string& name : loaded_by(names)) {
    if (installation.pin().has(name)) add_once(names, name);
  }
  if (component.name != "nvrtc" && contains(names, "nvrtc") && needs_nvrtc_alias(installation))
    files.emplace_back(nvrtc_alias);
  for (const std::string& name : names) {
    const Component* part = find_component(name);
    if (part == nullptr || part->role == Component::Role::core) continue;
    if (part != &component) append(files, installation.toolkit.shared_libraries(part->library));
    for (const std::string& pattern : part->companions)
      append(files, installation.toolkit.shared_libraries(pattern));
  }
  return files;
}

Path write_header_guards(const Installation& installation) {
  if (installation.is_external() || installation.platform().windows()) return {};
  Strings searched{"/usr/local/include", "/usr/include",
                   "/usr/include/" + installation.platform().triplet};
  append(searched, split(os::env("CPLUS_INCLUDE_PATH"), ":"));

  StringMap guards;
  bool any_foreign = false;
  for (const std::string& folder : searched) {
    for (const Path& file : list_folder(folder)) {
      const std::string name = file.filename().string();
      any_foreign |= name == "cuda_runtime.h";
      const Component* owner = glob_match_any({"cu*", "nv*", "npp*", "nccl*"}, name)
                                   ? owner_of("include/" + name)
                                   : nullptr;
      if (owner == nullptr || installation.pin().has(owner->name)) continue;
      for (const Path& header : is_folder(file) ? list_tree(file) : std::vector<Path>{file}) {
        const std::string path = header.lexically_relative(folder).generic_string();
        guards[path] = fmt::format("#error \"cuda-provision: the pinned toolkit has no {}; {}\"\n",
                                   owner->title, owner->how_to_ask());
      }
    }
  }
  Path folder =
      state_folder(installation.folder.parent_path()) / "guards" / installation.folder.filename();
  if (guards.empty() && !any_foreign) {
    remove_tree(folder);
    return {};
  }
  for (const Path& file : list_tree(folder)) {
    const bool is_draft = file.filename().string().starts_with('.');
    if (!is_draft && !guards.contains(file.lexically_relative(folder).generic_string()))
      fs::remove(file);
  }
  make_folders(folder);
  for (const auto& [path, text] : guards) refresh_file(folder / path, text);
  return folder;
}

Strings definitions_against_absent_headers(const Installation& installation) {
  const Pin& pin = installation.pin();
  if (installation.is_external() || pin.has("nvtx") || pin.cuda < Version({12, 5})) return {};
  return {pin.cuda < Version({12, 8}) ? "NVTX_DISABLE" : "CCCL_DISABLE_NVTX"};
}

Strings guard_definitions(const Installation& installation, const Path& guards) {
  return guards.empty() || !is_folder(guards / "nvtx3")
             ? Strings()
             : definitions_against_absent_headers(installation);
}

}  // namespace provision
