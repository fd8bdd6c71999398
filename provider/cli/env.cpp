#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "cli/selection.hpp"
#include "emit/guard.hpp"
#include "emit/shell.hpp"
#include "flow/compat_switch.hpp"
#include "flow/torch_environment.hpp"
#include "gpu/compat.hpp"
#include "guard/classifier.hpp"

namespace provision {
namespace {

struct ShellSelection {
  std::optional<PinRules> rules{};
  StringMap further_variables{};
};

ShellSelection shell_selection(const Arguments& arguments) {
  if (arguments.unset) return {};
  if (!arguments.use.empty() && arguments.cuda.empty()) {
    const auto toolkit = Toolkit::inspect(normal_path(arguments.use));
    if (!toolkit)
      throw Error("cannot use " + arguments.use, "it has no bin/nvcc, headers and runtime library",
                  "`cuda-provision list` shows the toolkits");
    return {pin_rules_of(*toolkit)};
  }
  Workspace workspace(arguments.settings);
  const Installation installation = selected_installation(arguments, workspace);
  const Path rules_file = installation.folder / guard_rules_file;
  // A prefix named with --root may be from an earlier release, which wrote no rules.
  PinRules rules = is_file(rules_file) ? PinRules::parse(read_file(rules_file), installation.folder)
                                       : pin_rules_of(installation.toolkit);
  if (installation.pin().has(compat_component) &&
      switch_compat_driver(workspace, installation).compat == Driver::Compat::in_use)
    rules.compat = compat_folder(installation);
  return {rules,
          variables_for_torch(installation, !arguments.architectures.empty(), workspace.driver)};
}

// No environment variable can override a path that is written out in a build file.
void warn_about_fixed_paths(const PinRules& rules) {
  constexpr const char* usual_place = "/usr/local/cuda";
  if (!is_folder(usual_place) || real_path(usual_place) == real_path(rules.root)) return;
  for (const char* name : {"Makefile", "makefile", "GNUmakefile", "build.rs", "setup.py"}) {
    if (!has_text(read_if_present(name), usual_place)) continue;
    report::say(
        fmt::format("{} names {}, which is not the pin. GCC and Clang put the pin before "
                    "it, and stop a step that "
                    "still uses it; `cuda-provision audit .` checks the rest",
                    name, usual_place));
  }
}

StringMap changes_for(const Arguments& arguments) {
  const auto [rules, further_variables] = shell_selection(arguments);
  if (rules && !rules->gcc_hooks.empty()) warn_about_fixed_paths(*rules);
  return environment_changes(os::environment(), rules, further_variables);
}

std::string default_shell() {
  const std::string login = Path(os::env("SHELL")).filename().string();
  return contains(shell_names(), login) ? login : os::windows ? "powershell" : "sh";
}

}  // namespace

CommandOutput env_command(const Arguments& arguments) {
  const StringMap changes = changes_for(arguments);
  Json variables = Json::object();
  for (const auto& [name, value] : changes) variables[name] = text_or_null(value);
  return {{{"variables", variables}},
          shell_script(changes, arguments.shell.empty() ? default_shell() : arguments.shell)};
}

CommandOutput exec_command(const Arguments& arguments) {
  return {{}, "", exec_process({arguments.command, changes_for(arguments)})};
}

}  // namespace provision
