#include "external/repair.hpp"

#include "cli/commands.hpp"

namespace provision {

CommandOutput repair_command(const Arguments& arguments) {
  const Repairs repairs = repair_toolkit(arguments.folder, arguments.dry_run);
  std::string text;
  for (const std::string& change : repairs.changes)
    text += (arguments.dry_run ? "would " : "") + change + "\n";
  for (const std::string& problem : repairs.problems) text += "problem: " + problem + "\n";
  return {{{"changes", repairs.changes},
           {"problems", repairs.problems},
           {"dry_run", arguments.dry_run}},
          text.empty() ? "Nothing to repair.\n" : text};
}

}  // namespace provision
