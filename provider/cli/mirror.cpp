#include "flow/mirror.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "cli/selection.hpp"

namespace provision {

Answer mirror_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const std::vector<Path> user_files(arguments.archives.begin(), arguments.archives.end());
  std::vector<LockEntry> entries;
  const bool only_micromamba = arguments.micromamba && arguments.cuda.empty() &&
                               user_files.empty() && locked_entries(workspace).empty();
  for (const Request& request :
       only_micromamba ? std::vector<Request>() : selected_requests(arguments, workspace)) {
    const Pinned pinned = pin_request(workspace, request, user_files, Pinning::keep);
    save_pin(workspace, pinned);
    entries.push_back(pinned.entry);
  }
  const Path folder = normal_path(arguments.folder);
  const Strings files = fill_mirror(workspace, entries, folder, arguments.micromamba);
  return {
      {{"mirror", folder.generic_string()}, {"files", files}},
      fmt::format(
          "{} archives are in {}. Name it, or a server that holds it, in CUDA_PROVISION_MIRROR.\n",
          files.size(), folder.string())};
}

}  // namespace provision
