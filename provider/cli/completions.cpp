#include <fmt/format.h>

#include "cli/commands.hpp"
#include "emit/template.hpp"

namespace provision {

CommandOutput completions_command(const std::string& shell, const CommandFlags& commands) {
  Strings names;
  std::string cases;
  for (const auto& [name, flags] : commands) {
    names.push_back(name);
    if (shell == "fish") {
      cases += fmt::format("complete -c cuda-provision -n '__fish_seen_subcommand_from {}' {}\n",
                           name, replace_all(join(flags, " "), "--", "-l "));
    } else if (shell == "powershell") {
      cases += fmt::format("    '{}' {{ '{}' }}\n", name, join(flags, " "));
    } else {
      cases += fmt::format("    {}) offered='{}' ;;\n", name, join(flags, " "));
    }
  }
  const std::string script =
      fill_template("complete." + shell, {{"COMMANDS", join(names, " ")}, {"CASES", trim(cases)}});
  return {{{"script", script}}, script};
}

}  // namespace provision
