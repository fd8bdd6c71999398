#include "emit/usage.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "emit/template.hpp"
#include "prefix/folder.hpp"

namespace provision {

Strings libraries_to_link(const Installation& installation, const Component& component) {
  Strings names{component.library};
  for (const std::string& name : component.linked_too) {
    if (!installation.toolkit.shared_libraries(name).empty()) names.push_back(name);
  }
  return names;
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
      const Component* owner = glob_match_any({"cu*", "nv*", "npp*", "nccl*"}, lower(name))
                                   ? owner_of("include/" + name)
                                   : nullptr;
      if (owner == nullptr || owner->may_be_users_own || installation.pin().has(owner->name))
        continue;
      for (const Path& header : is_folder(file) ? list_tree(file) : std::vector<Path>{file}) {
        const std::string path = header.lexically_relative(folder).generic_string();
        guards[path] = fmt::format("#error \"cuda-provision: the pinned toolkit has no {}; {}\"\n",
                                   owner->title, owner->how_to_ask());
      }
    }
  }
  // CCCL includes this header whenever it detects NVTX, so a plain #error would break CCCL.
  if (const auto header = guards.find("nvtx3/nvToolsExt.h"); header != guards.end())
    guards["nvtx3/nvtx3.hpp"] = fill_template("absent-nvtx3.hpp.in", {{"ERROR", header->second}});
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

}  // namespace provision
