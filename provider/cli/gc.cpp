#include <fmt/format.h>

#include "cli/commands.hpp"
#include "flow/gc.hpp"

namespace provision {

CommandOutput gc_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  CommandOutput answer{{{"removed", Json::array()}, {"dry_run", arguments.dry_run}}, ""};
  uint64_t bytes = 0;
  for (const FreedFolder& freed :
       collect_garbage(workspace.store, workspace.saved_results, workspace.project,
                       {arguments.dry_run, arguments.prefixes, arguments.user_files})) {
    bytes += freed.bytes;
    answer.json["removed"].push_back(freed.path.generic_string());
    answer.text += fmt::format("{:>12}  {}\n", human_size(freed.bytes), freed.path.string());
  }
  answer.json["bytes"] = bytes;
  answer.text +=
      fmt::format("{} {}\n", arguments.dry_run ? "Would free" : "Freed", human_size(bytes));
  return answer;
}

}  // namespace provision
