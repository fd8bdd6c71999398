#include "emit/blocking_headers.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "emit/template.hpp"
#include "external/discovery.hpp"
#include "prefix/folder.hpp"

namespace provision {

namespace {

// The text of each blocking header, by its name in an #include.
StringMap blocking_headers_for(const Pin& pin, const SystemHeaders& system) {
  StringMap headers;
  for (const auto& [name, owner] : system.owners) {
    if (owner->may_be_users_own || pin.has(owner->name)) continue;
    headers[name] = fmt::format("#error \"cuda-provision: the pinned toolkit has no {}; {}\"\n",
                                owner->title, owner->how_to_ask());
  }
  // CCCL includes this header whenever it detects NVTX, so a plain #error would break CCCL.
  if (const auto nvtx = headers.find("nvtx3/nvToolsExt.h"); nvtx != headers.end())
    headers["nvtx3/nvtx3.hpp"] = fill_template("absent-nvtx3.hpp.in", {{"ERROR", nvtx->second}});
  return headers;
}

void make_folder_hold_only(const Path& folder, const StringMap& headers) {
  for (const Path& file : list_tree(folder)) {
    const bool is_draft = file.filename().string().starts_with('.');
    if (!is_draft && !headers.contains(file.lexically_relative(folder).generic_string()))
      fs::remove(file);
  }
  make_folders(folder);
  for (const auto& [name, text] : headers) refresh_file(folder / name, text);
}

}  // namespace

Path write_blocking_headers(const Installation& installation) {
  if (installation.is_external() || installation.platform().windows()) return {};
  const SystemHeaders system = system_headers(installation.platform(), installation.folder);
  const StringMap headers = blocking_headers_for(installation.pin(), system);
  Path folder =
      state_folder(installation.folder.parent_path()) / "guards" / installation.folder.filename();
  if (headers.empty() && !system.has_runtime) {
    remove_tree(folder);
    return {};
  }
  make_folder_hold_only(folder, headers);
  return folder;
}

}  // namespace provision
