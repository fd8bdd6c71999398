#include <fmt/format.h>

#include "base/report.hpp"
#include "cli/commands.hpp"
#include "flow/repair_damage.hpp"

namespace provision {

CommandOutput verify_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Path& prefix_folder = workspace.project.prefix_folder;
  const std::vector<CheckedFolder> folders = verify(workspace.store, prefix_folder);
  if (std::ranges::all_of(folders,
                          [](const CheckedFolder& checked) { return checked.is_in_store; }))
    report::say("There is no prefix in " + prefix_folder.string() +
                "; name another folder with --prefix");
  CommandOutput answer{{{"folders", folders.size()}, {"damaged", Json::array()}}, ""};
  for (const CheckedFolder& checked : folders) {
    for (const Path& path : checked.damaged_paths()) {
      answer.json["damaged"].push_back(path.generic_string());
      answer.text += "damaged: " + path.string() + "\n";
    }
  }
  const bool clean = answer.text.empty();
  const bool repairs = arguments.repair && !clean;
  if (const std::vector<Error> failures =
          repairs ? repair_damage(workspace.store, workspace.fetcher, prefix_folder, folders)
                  : std::vector<Error>();
      !failures.empty()) {
    for (size_t i = 1; i < failures.size(); ++i) report::warn(failures[i].with_cause());
    throw Error(failures.front());
  }
  answer.json["repaired"] = repairs;
  answer.status = clean || repairs ? 0 : 1;
  answer.text += fmt::format("Checked {} folders: {}\n", folders.size(),
                             clean     ? "all match their hashes"
                             : repairs ? "repaired"
                                       : "run `cuda-provision verify --repair`");
  return answer;
}

}  // namespace provision
