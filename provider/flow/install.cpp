#include "flow/install.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/report.hpp"
#include "emit/files.hpp"
#include "flow/compiler.hpp"
#include "flow/external.hpp"
#include "prefix/folder.hpp"
#include "prefix/profile.hpp"

namespace provision {
namespace {

Path last_use_file(const Workspace& workspace, const Pin& pin) {
  return state_folder(workspace.prefix_folder) / "last" / pin_id(pin);
}

Error smoke_error(const std::string& what, const Diagnosis& why) {
  return {what, why.cause,
          why.cure.empty() ? "use SMOKE auto on a machine that only builds" : why.cure};
}

// Before the large download: what will keep programs from running on this machine.
Verdict foresee(Workspace& workspace, const Installation& installation, SmokeMode mode) {
  const Pin& pin = installation.pin();
  const bool looks =
      installation.runs_here() && (mode != SmokeMode::off || !last_installation(workspace, pin));
  const Driver driver = looks ? workspace.driver() : Driver();
  Verdict verdict = judge(driver, pin.cuda, pin.cudnn, installation.architectures);
  if (mode == SmokeMode::required) {
    const std::string what = "SMOKE is required, and the smoke test cannot pass here";
    if (!installation.runs_here())
      throw smoke_error(
          what, {"this machine cannot run programs for " + installation.platform().name, ""});
    if (driver.state != Driver::State::ok)
      throw smoke_error(what, diagnose(driver, Clues::gather()));
    if (!verdict.obstacles.empty()) throw smoke_error(what, verdict.obstacles.front());
  }
  for (const Diagnosis& obstacle : verdict.obstacles)
    report::warn(fmt::format("programs will not run on this machine: {}\n  hint: {}",
                             obstacle.cause, obstacle.cure));
  if (verdict.support == Verdict::Support::machine_code_only && verdict.obstacles.empty()) {
    report::say(fmt::format(
        "The driver (up to CUDA {}) runs this CUDA with machine code only; its PTX needs driver {}",
        driver.highest_cuda.str(), verdict.driver_needed.str()));
  }
  return verdict;
}

void ensure_prefix(Workspace& workspace, Installation& installation) {
  const Path folder = installation.folder;
  const FileLock lock(state_folder(workspace.prefix_folder) / "locks" / folder.filename(),
                      folder.string());
  if (sound_inventory(folder)) return write_generated_files(installation, folder);

  const Pin& pin = installation.pin();
  const Plan plan =
      installation.is_external()
          ? Plan()
          : plan_prefix(take_in(workspace.store, workspace.fetcher, pin.archives, pin.components),
                        take_in(workspace.store, workspace.fetcher, installation.tools, {}), pin,
                        installation.platform());
  const report::Task task("Linking the prefix");
  publish_folder(folder, plan, [&](const Path& staged) {
    if (!installation.is_external())
      installation.toolkit = Toolkit::prefix(folder, installation.platform(), staged);
    write_generated_files(installation, staged);
  });
}

void tell_of_windows_gaps(const Installation& installation) {
  const Toolkit& toolkit = installation.toolkit;
  const Version& cudnn = installation.pin().cudnn;
  if (!installation.platform().windows() || cudnn.empty()) return;
  if (cudnn.part(0) == 8 && cudnn.part(1) >= 3 && !is_file(toolkit.runtime / "zlibwapi.dll") &&
      find_program("zlibwapi.dll").empty()) {
    report::warn("cuDNN " + cudnn.str() +
                 " loads zlibwapi.dll, which NVIDIA does not ship. Put it on PATH, or name an "
                 "archive that has bin/zlibwapi.dll in ARCHIVES.");
  }
  if (!is_file(toolkit.libraries / "cudnn.lib")) {
    report::warn(
        "this cuDNN has no cudnn.lib, so programs can load it but not link to it. NVIDIA's zip "
        "(SOURCES nvidia) has one.");
  }
}

SmokeReport smoke_step(Workspace& workspace, const Installation& installation, SmokeMode mode,
                       const Verdict& verdict) {
  if (mode == SmokeMode::off) return {.cause = "SMOKE is off"};
  SmokeReport report =
      run_smoke_test(installation, installation.runs_here() ? workspace.driver() : Driver(),
                     SmokeDepth::brief, workspace.facts);
  // A broken toolkit must not stay around looking like a good one.
  if (report.toolkit_at_fault && !last_installation(workspace, installation.pin()))
    retire_tree(installation.folder, state_folder(workspace.prefix_folder));
  if (report.toolkit_at_fault || (mode == SmokeMode::required && report.result != "passed")) {
    throw smoke_error("the smoke test failed", {report.cause, report.cure});
  }
  if (report.result == "failed" && verdict.obstacles.empty())
    report::warn(fmt::format("the smoke test failed: {}\n  hint: {}", report.cause, report.cure));
  return report;
}

}  // namespace

std::optional<Installation> last_installation(const Workspace& workspace, const Pin& pin) {
  const std::string name = read_if_present(last_use_file(workspace, pin));
  return name.empty() ? std::nullopt : Installation::read(workspace.prefix_folder / name);
}

Installed install(Workspace& workspace, const InstallOptions& options) {
  check_architecture_words(options.architectures);
  require_usable_path(workspace.prefix_folder);
  workspace.prepare_prefix_folder();

  Installation installation;
  std::vector<Pinned> pins;
  if (options.use.empty()) {
    pins.push_back(pin_request(workspace, options.request, options.user_files, options.pinning));
    installation.entry = pins.front().entry;
    if (const auto tools = tools_request(installation.entry)) {
      pins.push_back(pin_request(workspace, *tools, {}, options.pinning));
      installation.tools = pins.back().entry.pin.archives;
    }
  } else {
    installation = external_installation(workspace, options.request, options.use);
  }
  const Pin& pin = installation.pin();
  const bool native = options.architectures == Strings{"native"};
  installation.architectures =
      resolve_architectures(options.architectures, pin.cuda,
                            native ? workspace.driver().capabilities() : std::vector<int>());
  const Verdict verdict = foresee(workspace, installation, options.smoke);

  installation.compiler = find_host_compiler(workspace, installation, options);
  installation.folder = workspace.prefix_folder / installation.folder_name();
  if (options.use.empty())
    installation.toolkit = Toolkit::prefix(installation.folder, installation.platform());
  workspace.store.register_project(workspace.prefix_folder);
  ensure_prefix(workspace, installation);
  tell_of_windows_gaps(installation);

  // A toolkit that fails its smoke test must not become the project's pin.
  SmokeReport smoke = smoke_step(workspace, installation, options.smoke, verdict);
  for (const Pinned& pinned : pins) save_pin(workspace, pinned);
  refresh_file(last_use_file(workspace, pin), installation.folder.filename().string());
  return {installation, pins.empty() ? workspace.lock_file : pins.front().lock_file, verdict,
          std::move(smoke)};
}

}  // namespace provision
