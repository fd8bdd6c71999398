#include "gpu/smoke.hpp"

#include <fmt/format.h>

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
#include "catalog/components.hpp"
#include "gpu/compat.hpp"
#include "gpu/smoke_build.hpp"
#include "guard/rules.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

using SmokeResult = SmokeReport::Result;

SmokeReport with_result(SmokeReport report, SmokeResult result, const Diagnosis& why) {
  report.result = result;
  report.cause = why.cause;
  report.hint = why.hint;
  return report;
}

SmokeReport toolkit_fault(SmokeReport report, const std::string& cause,
                          const std::string& hint = "run `cuda-provision verify --repair`") {
  report.toolkit_at_fault = true;
  return with_result(std::move(report), SmokeResult::failed, {cause, hint});
}

// The libraries are loaded by name, as a program would, so that a wrong search order shows.
Strings libraries_to_load(const Installation& installation) {
  Strings names;
  for (const Component& component : components()) {
    if (!installation.pin().has(component.name) || component.library.empty()) continue;
    Strings patterns = component.companions;
    patterns.insert(patterns.begin(), component.library);
    append(patterns, component.linked_too);
    for (const std::string& pattern : patterns) {
      append(names, installation.toolkit.shared_libraries(pattern));
    }
  }
  return names;
}

bool is_toolkit_library(const std::string& file) {
  const Component* owner = owner_of("lib64/" + file);
  return has_text(file, "cudart") || (owner != nullptr && !owner->library.empty());
}

// Finds a library that did not load, came from another toolkit, or does not match its header.
std::optional<Diagnosis> fault_in_libraries(const SmokeReport& report,
                                            const Installation& installation) {
  if (!report.unloadable.empty()) {
    const auto& [name, why] = *report.unloadable.begin();
    return Diagnosis{
        fmt::format("cannot load {}: {}", name, why),
        "install the system library that it names, or run `cuda-provision verify --repair`"};
  }
  for (const std::string& path : report.libraries) {
    if (!installation.is_external() && !is_inside(path, installation.folder)) {
      return Diagnosis{path + " was loaded, which is not the pinned toolkit's",
                       "check LD_PRELOAD, and add its component to COMPONENTS"};
    }
  }
  for (const SmokeReport::Versions& pair : report.versions) {
    if (pair.header != pair.library) {
      return Diagnosis{fmt::format("the {} header is {}, and its library {}", pair.name,
                                   pair.header, pair.library),
                       "use archives of one release"};
    }
  }
  return std::nullopt;
}

// Runs the program, and checks everything that does not depend on a GPU.
SmokeReport run_smoke_program(const Installation& installation, const Driver& driver,
                              const Path& program, const char* mode) {
  const report::Task task("Running the smoke test");
  Strings words{program.string(), mode};
  append(words, libraries_to_load(installation));
  const std::string inherited = library_path_with(
      driver.compat == Driver::Compat::in_use ? compat_folder(installation) : Path());
  // Use the same order as a program's run path.
  const Path preload = installation.folder / preload_folder;
  const std::string search_path = preload.string() + os::path_separator +
                                  installation.toolkit.runtime.string() +
                                  (inherited.empty() ? "" : os::path_separator + inherited);
  const ProcessResult outcome =
      run({words,
           {{os::library_path_variable, search_path}, {"CUDA_CACHE_DISABLE", "1"}},
           {},
           driver_time_limit() * 10});

  SmokeReport report = SmokeReport::parse(outcome.out);
  std::erase_if(report.libraries, [&](const std::string& path) {
    return !is_toolkit_library(Path(path).filename().string()) ||
           Path(path).parent_path() == preload;
  });
  for (std::string& path : report.libraries) path = normal_path(path).string();
  // Some libraries link to the driver, which a build machine need not have.
  std::erase_if(report.unloadable, [](const auto& item) { return is_driver_library(item.second); });
  if (const auto fault = fault_in_libraries(report, installation))
    return toolkit_fault(report, fault->cause, fault->hint);
  if (outcome.ok() && report.reached_end) return report;
  const std::string cause = "the smoke program failed: " + outcome.error_text();
  return std::string_view(mode) == "load"
             ? toolkit_fault(report, cause)
             : with_result(report, SmokeResult::failed, {cause, "run `cuda-provision doctor`"});
}

SmokeReport evaluate_checks(const SmokeReport& report, const DriverVerdict& verdict) {
  if (report.failed()) return report;
  for (const SmokeReport::Check& check : report.checks) {
    if (check.status == SmokeReport::Check::Status::pass) continue;
    const std::string cause =
        fmt::format("the {} check failed on GPU {}: {}", check.name, check.gpu, check.detail);
    if (check.status == SmokeReport::Check::Status::wrong)
      return toolkit_fault(
          report, cause,
          "run `cuda-provision verify`; if that is clean, suspect the GPU or its driver");
    if (verdict.obstacles.empty())
      return with_result(report, SmokeResult::failed, {cause, "run `cuda-provision doctor`"});
    return with_result(
        report, SmokeResult::failed,
        {cause + "\n" + verdict.obstacles.front().cause, verdict.obstacles.front().hint});
  }
  const bool ran =
      std::ranges::any_of(report.checks, [](const auto& check) { return check.name == "kernel"; });
  return ran ? with_result(report, SmokeResult::passed, {})
             : toolkit_fault(report, "the smoke program ran no kernel");
}

SmokeReport check_cross_built(const Installation& installation, const Path& program) {
  const Platform& platform = installation.platform();
  if (read_elf(program).value_or(ElfInfo()).machine != platform.elf_machine) {
    return toolkit_fault({}, "the smoke program was not built for " + platform.name,
                         "name a cross compiler in HOST_COMPILER");
  }
  return with_result(
      {}, SmokeResult::skipped,
      {"it was compiled and linked for " + platform.name + ", which this machine cannot run", ""});
}

// Changes whenever the program has to be built again.
std::string smoke_program_key(const Installation& installation) {
  return "smoke-" + short_id({installation.folder.filename().string(),
                              read_if_present(installation.folder / partial_downloads_file),
                              std::string(resource("provider/gpu/smoke.cu")),
                              std::string(resource("provider/gpu/smoke_lto.cu")),
                              std::string(resource("provider/host/trial.cu")), os::glibc_version(),
                              PROVISION_VERSION});
}

// Where no kernel can run, this still checks that the libraries load.
SmokeReport test_without_gpu(const Installation& installation, const Driver& driver,
                             const DriverVerdict& verdict, const Path& program, bool brief,
                             SavedResults& saved_results) {
  const std::string key = smoke_program_key(installation) + "-loads";
  SmokeReport report;
  // If the driver probe hung or crashed, a program that starts the runtime would do so too.
  const bool safe_to_load = driver.state != Driver::State::hung && driver.detail.empty();
  if (safe_to_load && !(brief && saved_results.get(key))) {
    report = run_smoke_program(installation, driver, program, "load");
    if (report.failed()) return report;
    saved_results.put(key, Json::object());
  }
  if (driver.state == Driver::State::ok)
    return with_result(report, SmokeResult::skipped, verdict.obstacles.front());
  return with_result(report, driver.is_faulty() ? SmokeResult::failed : SmokeResult::skipped,
                     diagnose(driver, SystemState::read()));
}

}  // namespace

SmokeReport run_smoke_test(const Installation& installation, const Driver& driver, SmokeDepth depth,
                           SavedResults& saved_results) {
  if (installation.compiler.path.empty())
    return with_result({}, SmokeResult::skipped,
                       {"there is no host compiler for " + installation.platform().name, ""});
  const std::string key = smoke_program_key(installation);
  const std::string pass_key = key + "-pass-" + short_id({driver.json().dump()});
  const bool brief = depth == SmokeDepth::brief;
  if (brief && driver.state == Driver::State::ok && saved_results.get(pass_key))
    return with_result({}, SmokeResult::passed, {});

  Path program = saved_results.find_file(key + os::program_suffix);
  if (program.empty() || (!os::windows && !os::info(program).executable)) {
    program = saved_results.new_file(key + os::program_suffix);
    const std::string error_text = build_smoke_program(installation, program, saved_results);
    if (!error_text.empty())
      return toolkit_fault({}, "the smoke test does not compile and link:\n" + error_text);
  }
  if (!installation.runs_here()) return check_cross_built(installation, program);

  const DriverVerdict verdict = check_driver(
      driver, installation.pin().cuda, installation.pin().products, installation.architectures);
  if (driver.state == Driver::State::ok && verdict.support != DriverVerdict::Support::too_old) {
    SmokeReport report = evaluate_checks(
        run_smoke_program(installation, driver, program, brief ? "brief" : "full"), verdict);
    if (report.passed()) saved_results.put(pass_key, Json::object());
    return report;
  }

  return test_without_gpu(installation, driver, verdict, program, brief, saved_results);
}

}  // namespace provision
