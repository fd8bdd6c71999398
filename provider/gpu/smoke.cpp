#include "gpu/smoke.hpp"

#include <fmt/format.h>

#include <future>

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
#include "catalog/components.hpp"
#include "gpu/compat.hpp"
#include "guard/rules.hpp"
#include "host/clang.hpp"
#include "host/trial.hpp"
#include "prefix/folder.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

using SmokeResult = SmokeReport::Result;

SmokeReport with_result(SmokeReport report, SmokeResult result, const Diagnosis& why) {
  report.result = result;
  report.cause = why.cause;
  report.cure = why.cure;
  return report;
}

SmokeReport toolkit_fault(SmokeReport report, const std::string& cause,
                          const std::string& cure = "run `cuda-provision verify --repair`") {
  report.toolkit_at_fault = true;
  return with_result(std::move(report), SmokeResult::failed, {cause, cure});
}

// Runs nvcc once for each step. Returns the error text of the first that fails, or an empty string.
std::string nvcc_complaint(const Installation& installation, const std::vector<Strings>& steps,
                           const Path& folder) {
  for (const Strings& words : steps) {
    const Outcome outcome = run_nvcc(installation.toolkit, installation.compiler, words, folder);
    if (!outcome.ok()) return outcome.complaint();
  }
  return {};
}

Strings smoke_libraries(const Pin& pin) {
  Strings flags;
  for (const Component& component : components()) {
    if (component.has_smoke_check && pin.has(component.name))
      flags.push_back("-l" + component.library);
  }
  return flags;
}

std::string indirect_library_folders(const Installation& installation) {
  return installation.toolkit.runtime.string() + ":" + driver_stubs_folder(installation).string();
}

// Links as a user's build would: the libraries by name, plus the flags that the guard adds for
// their dependencies.
Strings smoke_link_flags(const Installation& installation) {
  Strings flags{"-cudart", "shared"};
  if (installation.is_external()) flags.push_back("-L" + installation.toolkit.libraries.string());
  append(flags, smoke_libraries(installation.pin()));
  if (installation.platform().windows()) return flags;
  // conda's GCC adds its own environment as a run path. With new dtags, our LD_LIBRARY_PATH takes
  // precedence over that.
  append(flags, {"-ldl", "-Xlinker", "--enable-new-dtags", "-Xlinker",
                 "-rpath-link=\"" + indirect_library_folders(installation) + "\""});
  // The build machine does not have the libraries that the target's libraries depend on.
  if (!installation.runs_here()) append(flags, {"-Xlinker", "--allow-shlib-undefined"});
  return flags;
}

bool has_libnvvm(const Installation& installation) {
  return is_folder(installation.toolkit.root / "nvvm" / "lib64") ||
         !installation.toolkit.shared_libraries("nvvm").empty();
}

std::string check_device_lto(const Installation& installation, const Path& folder) {
  if (installation.pin().cuda < Version({11, 2}) || installation.is_external()) return {};
  refresh_file(folder / "lto.cu", resource("provider/gpu/smoke_lto.cu"));
  const std::string gpu = fmt::format("-arch=sm_{}", installation.architectures.front().number);
  // Compile only device code, because host code would take most of the time.
  std::string complaint =
      nvcc_complaint(installation,
                     {{gpu, "-dlto", "-dc", "--fatbin", "lto.cu", "-o", "lto.fatbin"},
                      {gpu, "-dlto", "-dlink", "--cubin", "lto.fatbin", "-o", "linked.cubin"}},
                     folder);
  if (complaint.empty() || has_libnvvm(installation) || installation.platform().windows())
    return complaint;
  // Only warn: everything else works with such a lock, and we must not change it.
  report::warn(
      "device LTO will not link, as the locked archives have no libnvvm; `cuda-provision "
      "lock --update` adds it where the source has it");
  return {};
}

Strings smoke_macros(const Pin& pin) {
  Strings flags;
  for (const Component& component : components()) {
    if (component.has_smoke_check && pin.has(component.name))
      flags.push_back("-DSMOKE_" + upper(component.name));
  }
  return flags;
}

// Like the next two functions, this returns the error text, or an empty string on success.
std::string build_smoke_with_clang(const Installation& installation, const Path& folder) {
  // Compile and link separately, as a build does. To do both at once, a recent Clang needs a
  // program that not every package has.
  refresh_file(folder / "trial.cu", resource("provider/host/trial.cu"));
  Strings compile = clang_architecture_flags(installation.architectures);
  append(compile, {"-c", "trial.cu"});
  Strings link{
      "smoke.cpp", "trial.o", "-o", "smoke", "-L" + installation.toolkit.libraries.string(),
      "-lcudart",  "-ldl"};
  append(link, smoke_macros(installation.pin()));
  append(link, smoke_libraries(installation.pin()));
  append(link, {"-Xlinker", "--enable-new-dtags", "-Xlinker",
                "-rpath-link=" + indirect_library_folders(installation)});
  for (const Strings& words : {compile, link}) {
    const Outcome outcome =
        run_clang(installation.cuda_compiler, installation.toolkit, words, folder);
    if (!outcome.ok()) return outcome.complaint();
  }
  return {};
}

std::string build_smoke_with_nvcc(const Installation& installation, const std::string& program,
                                  const Path& folder, const Facts& facts) {
  const Pin& pin = installation.pin();
  std::vector<Strings> steps;
  if (const Path kernel = facts.find_file(kernel_fact_name(installation, installation.compiler));
      !kernel.empty()) {
    copy_bytes(kernel, folder / kernel_object);
  } else {
    steps.push_back(prepare_kernel_compile(pin.cuda, installation.architectures, folder));
  }
  Strings& link = steps.emplace_back(quick_architecture_flags(installation.architectures));
  append(link, {"smoke.cpp", kernel_object, "-o", program});
  append(link, smoke_macros(pin));
  append(link, smoke_link_flags(installation));
  if (!installation.platform().windows() && pin.cuda.part(0) < 11) link.emplace_back("-std=c++11");
  auto lto = std::async(std::launch::async, check_device_lto, std::cref(installation), folder);
  const std::string complaint = nvcc_complaint(installation, steps, folder);
  return complaint.empty() ? lto.get() : complaint;
}

std::string build_smoke_program(const Installation& installation, const Path& program,
                                const Facts& facts) {
  const report::Task task("Compiling the smoke test");
  const Scratch scratch(state_folder(installation.folder.parent_path()) / "tmp");
  refresh_file(scratch.path() / "smoke.cpp", resource("provider/gpu/smoke.cu"));
  const std::string built = std::string("smoke") + os::program_suffix;
  std::string complaint = installation.uses_clang()
                              ? build_smoke_with_clang(installation, scratch.path())
                              : build_smoke_with_nvcc(installation, built, scratch.path(), facts);
  if (!complaint.empty()) return complaint;
  if (!is_file(scratch.path() / built)) return "the compiler wrote no program";
  write_file(program, read_file(scratch.path() / built), true);
  return {};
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
  const Outcome outcome =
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
  if (!report.unloadable.empty()) {
    const auto& [name, why] = *report.unloadable.begin();
    return toolkit_fault(
        report, fmt::format("cannot load {}: {}", name, why),
        "install the system library that it names, or run `cuda-provision verify --repair`");
  }
  for (const std::string& path : report.libraries) {
    if (!installation.is_external() && !is_inside(path, installation.folder)) {
      return toolkit_fault(report, path + " was loaded, which is not the pinned toolkit's",
                           "check LD_PRELOAD, and add its component to COMPONENTS");
    }
  }
  for (const SmokeReport::Versions& pair : report.versions) {
    if (pair.header != pair.library) {
      return toolkit_fault(report,
                           fmt::format("the {} header is {}, and its library {}", pair.name,
                                       pair.header, pair.library),
                           "use archives of one release");
    }
  }
  if (outcome.ok() && report.reached_end) return report;
  const std::string cause = "the smoke program failed: " + outcome.complaint();
  return std::string_view(mode) == "load"
             ? toolkit_fault(report, cause)
             : with_result(report, SmokeResult::failed, {cause, "run `cuda-provision doctor`"});
}

SmokeReport judge_checks(const SmokeReport& report, const Verdict& verdict) {
  if (report.failed()) return report;
  for (const SmokeReport::Check& check : report.checks) {
    if (check.outcome == SmokeReport::Check::Outcome::pass) continue;
    const std::string cause =
        fmt::format("the {} check failed on GPU {}: {}", check.name, check.gpu, check.detail);
    if (check.outcome == SmokeReport::Check::Outcome::wrong)
      return toolkit_fault(
          report, cause,
          "run `cuda-provision verify`; if that is clean, suspect the GPU or its driver");
    if (verdict.obstacles.empty())
      return with_result(report, SmokeResult::failed, {cause, "run `cuda-provision doctor`"});
    return with_result(
        report, SmokeResult::failed,
        {cause + "\n" + verdict.obstacles.front().cause, verdict.obstacles.front().cure});
  }
  const bool ran = std::any_of(report.checks.begin(), report.checks.end(),
                               [](const auto& check) { return check.name == "kernel"; });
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

}  // namespace

SmokeReport run_smoke_test(const Installation& installation, const Driver& driver, SmokeDepth depth,
                           Facts& facts) {
  if (installation.compiler.path.empty())
    return with_result({}, SmokeResult::skipped,
                       {"there is no host compiler for " + installation.platform().name, ""});
  const std::string key =
      "smoke-" + short_id({installation.folder.filename().string(),
                           read_if_present(installation.folder / partial_downloads_file),
                           std::string(resource("provider/gpu/smoke.cu")),
                           std::string(resource("provider/gpu/smoke_lto.cu")),
                           std::string(resource("provider/host/trial.cu")), os::glibc_version(),
                           PROVISION_VERSION});
  const std::string pass_key = key + "-pass-" + short_id({driver.json().dump()});
  const bool brief = depth == SmokeDepth::brief;
  if (brief && driver.state == Driver::State::ok && facts.get(pass_key))
    return with_result({}, SmokeResult::passed, {});

  Path program = facts.find_file(key + os::program_suffix);
  if (program.empty() || (!os::windows && !os::info(program).executable)) {
    program = facts.new_file(key + os::program_suffix);
    const std::string complaint = build_smoke_program(installation, program, facts);
    if (!complaint.empty())
      return toolkit_fault({}, "the smoke test does not compile and link:\n" + complaint);
  }
  if (!installation.runs_here()) return check_cross_built(installation, program);

  const Verdict verdict = judge(driver, installation.pin().cuda, installation.pin().products,
                                installation.architectures);
  if (driver.state == Driver::State::ok && verdict.support != Verdict::Support::too_old) {
    SmokeReport report = judge_checks(
        run_smoke_program(installation, driver, program, brief ? "brief" : "full"), verdict);
    if (report.passed()) facts.put(pass_key, Json::object());
    return report;
  }

  SmokeReport report;
  // If the driver probe hung or crashed, a program that starts the runtime would do so too.
  const bool safe_to_load = driver.state != Driver::State::hung && driver.detail.empty();
  if (safe_to_load && !(brief && facts.get(key + "-loads"))) {
    report = run_smoke_program(installation, driver, program, "load");
    if (report.failed()) return report;
    facts.put(key + "-loads", Json::object());
  }
  if (driver.state == Driver::State::ok)
    return with_result(report, SmokeResult::skipped, verdict.obstacles.front());
  return with_result(report, driver.is_faulty() ? SmokeResult::failed : SmokeResult::skipped,
                     diagnose(driver, Clues::gather()));
}

}  // namespace provision
