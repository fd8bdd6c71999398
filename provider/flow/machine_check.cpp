#include "flow/machine_check.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "gpu/compat.hpp"

namespace provision {
namespace {

Error smoke_error(const std::string& what, const Diagnosis& why) {
  return {what, why.cause,
          why.hint.empty() ? "use SMOKE auto on a machine that only builds" : why.hint};
}

}  // namespace

DriverVerdict check_machine(const Installation& installation, const Driver& driver,
                            SmokeMode mode) {
  const Pin& pin = installation.pin();
  DriverVerdict verdict = check_driver(driver, pin.cuda, pin.products, installation.architectures);
  if (mode == SmokeMode::required) {
    const std::string what = "SMOKE is required, and the smoke test cannot pass here";
    if (!installation.runs_here())
      throw smoke_error(
          what, {"this machine cannot run programs for " + installation.platform().name, ""});
    if (driver.state != Driver::State::ok)
      throw smoke_error(what, diagnose(driver, SystemState::read()));
    if (!verdict.obstacles.empty()) throw smoke_error(what, verdict.obstacles.front());
  }
  for (const Diagnosis& obstacle : verdict.obstacles)
    report::warn(fmt::format("programs will not run on this machine: {}\n  hint: {}",
                             obstacle.cause, obstacle.hint));
  if (verdict.support == DriverVerdict::Support::machine_code_only && verdict.obstacles.empty()) {
    const std::string offer = compat_offer(driver, pin.cuda);
    report::say(
        fmt::format("The driver (up to CUDA {}) runs this CUDA with machine code only; its PTX "
                    "needs driver {}{}",
                    driver.highest_cuda.str(), verdict.driver_needed.str(),
                    offer.empty() ? "" : ", or " + offer));
  }
  return verdict;
}

void act_on_smoke_report(const SmokeReport& smoke, const DriverVerdict& verdict, SmokeMode mode) {
  if (smoke.toolkit_at_fault || (mode == SmokeMode::required && !smoke.passed()))
    throw smoke_error("the smoke test failed", {smoke.cause, smoke.hint});
  if (smoke.failed() && verdict.obstacles.empty())
    report::warn(fmt::format("the smoke test failed: {}\n  hint: {}", smoke.cause, smoke.hint));
}

void require_msbuild_files(const LockEntry& entry) {
  // The user's own archives may have them. The toolchain file checks that once they are unpacked.
  if (entry.pin.has("msbuild") || entry.request.archives != 0) return;
  throw Error("cannot use a Visual Studio generator with " + entry.pin.title(),
              join(entry.pin.source_names(), " and ") + " lacks NVIDIA's files for MSBuild",
              "use SOURCES nvidia, or the Ninja generator");
}

void warn_of_missing_windows_files(const Installation& installation) {
  if (!installation.platform().windows()) return;
  const Toolkit& toolkit = installation.toolkit;
  for (const auto& [name, version] : installation.pin().products) {
    const Component& product = *find_component(name);
    const Component::ForeignDll& dll = product.foreign_dll;
    if (version >= dll.from && version < dll.before && !is_file(toolkit.runtime / dll.file) &&
        find_program(dll.file).empty()) {
      report::warn(
          fmt::format("{0} {1} loads {2}, which NVIDIA does not ship. Put it on PATH, or name an "
                      "archive that has bin/{2} in ARCHIVES.",
                      product.title, version.str(), dll.file));
    }
    if (!is_file(toolkit.libraries / (product.library + ".lib"))) {
      report::warn(fmt::format(
          "this {} has no {}.lib, so programs can load it but not link to it. NVIDIA's zip "
          "(SOURCES nvidia) has one.",
          product.title, product.library));
    }
  }
}

}  // namespace provision
