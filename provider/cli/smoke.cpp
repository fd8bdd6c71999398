#include "gpu/smoke.hpp"

#include <fmt/format.h>

#include "cli/selection.hpp"
#include "flow/compat_switch.hpp"

namespace provision {

CommandOutput smoke_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Installation installation = selected_installation(arguments, workspace);
  const Driver driver = switch_compat_driver(workspace, installation);
  const SmokeReport report =
      run_smoke_test(installation, driver, SmokeDepth::full, workspace.saved_results);

  Json json = report.json();
  json["smoke"] = {{"result", report.result_name()}};
  json["prefix"] = installation.toolkit.root.generic_string();
  json["driver"] = driver.json();
  std::string heading =
      fmt::format("{} in {}\n", installation.pin().title(), installation.toolkit.root.string());
  if (driver.state == Driver::State::ok) heading += "On " + describe_machine(driver) + "\n";
  const bool is_required = lower(arguments.smoke) == "required";
  if (is_required && !report.passed() && !report.failed())
    heading += "SMOKE is required, so a skipped test counts as a failure\n";
  const int skip_status = is_required ? 1 : arguments.skip_status;
  return {json, heading + report.table(), report.passed() ? 0 : report.failed() ? 1 : skip_status};
}

}  // namespace provision
