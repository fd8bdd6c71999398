#include "flow/mirror.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "cli/selection.hpp"

namespace provision {

CommandOutput mirror_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const std::vector<Path> user_files(arguments.archives.begin(), arguments.archives.end());
  std::vector<PinResult> pins;
  std::vector<LockEntry> entries;
  const bool only_micromamba = arguments.micromamba && arguments.cuda.empty() &&
                               user_files.empty() &&
                               workspace.pins.entries(Requester::project).empty();
  for (const Request& request :
       only_micromamba ? std::vector<Request>() : all_requests(arguments, workspace.pins)) {
    pins.push_back(workspace.pinner.pin(request, user_files, PinMode::for_lock));
    entries.push_back(pins.back().entry);
  }
  workspace.pinner.save(pins);
  const Path folder = normal_path(arguments.folder);
  const Strings files =
      fill_mirror(workspace.services(), workspace.project, entries, folder, arguments.micromamba);
  return {
      {{"mirror", folder.generic_string()}, {"files", files}},
      fmt::format(
          "{} archives are in {}. Name it, or a server that holds it, in CUDA_PROVISION_MIRROR.\n",
          files.size(), folder.string())};
}

}  // namespace provision
