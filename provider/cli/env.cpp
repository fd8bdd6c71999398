#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/selection.hpp"
#include "emit/shell.hpp"

namespace provision {
namespace {

StringMap changes_for(const Arguments& arguments) {
  if (arguments.unset) return environment_changes(os::environment(), std::nullopt, {});
  if (!arguments.use.empty() && arguments.cuda.empty()) {
    const auto toolkit = Toolkit::inspect(normal_path(arguments.use));
    if (!toolkit)
      throw Error("cannot use " + arguments.use, "it has no bin/nvcc, headers and runtime library",
                  "`cuda-provision list` shows the toolkits");
    return environment_changes(os::environment(), toolkit, {});
  }
  Workspace workspace(arguments.settings);
  const Installation installation = selected_installation(arguments, workspace);
  return environment_changes(os::environment(), installation.toolkit, installation.compiler.path);
}

std::string default_shell() {
  const std::string login = Path(os::env("SHELL")).filename().string();
  return contains(shell_names(), login) ? login : os::windows ? "powershell" : "sh";
}

}  // namespace

Answer env_command(const Arguments& arguments) {
  const StringMap changes = changes_for(arguments);
  Json variables = Json::object();
  for (const auto& [name, value] : changes) variables[name] = text_or_null(value);
  return {{{"variables", variables}},
          shell_script(changes, arguments.shell.empty() ? default_shell() : arguments.shell)};
}

Answer exec_command(const Arguments& arguments) {
  return {{}, "", hand_over({arguments.command, changes_for(arguments)})};
}

}  // namespace provision
