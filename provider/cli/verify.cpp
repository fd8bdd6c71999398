#include <fmt/format.h>

#include "cli/commands.hpp"
#include "flow/upkeep.hpp"

namespace provision {

Answer verify_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Verification found = verify(workspace, arguments.repair);
  const bool clean = found.damaged.empty();
  Answer answer{{{"folders", found.folders},
                 {"damaged", Json::array()},
                 {"repaired", arguments.repair && !clean}},
                "",
                clean || arguments.repair ? 0 : 1};
  for (const Path& path : found.damaged) {
    answer.json["damaged"].push_back(path.generic_string());
    answer.text += "damaged: " + path.string() + "\n";
  }
  answer.text += fmt::format("Checked {} folders: {}\n", found.folders,
                             clean              ? "all match their hashes"
                             : arguments.repair ? "repaired"
                                                : "run `cuda-provision verify --repair`");
  return answer;
}

}  // namespace provision
