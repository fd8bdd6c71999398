#include "gpu/smoke_build.hpp"

#include <fmt/format.h>

#include <future>

#include "base/files.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
#include "catalog/components.hpp"
#include "host/clang.hpp"
#include "host/trial.hpp"
#include "prefix/folder.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

// Runs nvcc once for each step. Returns the error text of the first that fails, or an empty string.
std::string run_nvcc_steps(const Installation& installation, const std::vector<Strings>& steps,
                           const Path& folder) {
  for (const Strings& words : steps) {
    const ProcessResult outcome =
        run_nvcc(installation.toolkit, installation.compiler, words, folder);
    if (!outcome.ok()) return outcome.error_text();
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
  std::string error_text =
      run_nvcc_steps(installation,
                     {{gpu, "-dlto", "-dc", "--fatbin", "lto.cu", "-o", "lto.fatbin"},
                      {gpu, "-dlto", "-dlink", "--cubin", "lto.fatbin", "-o", "linked.cubin"}},
                     folder);
  if (error_text.empty() || has_libnvvm(installation) || installation.platform().windows())
    return error_text;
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

// Like the next function, this returns the error text, or an empty string on success.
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
    const ProcessResult outcome =
        run_clang(installation.cuda_compiler, installation.toolkit, words, folder);
    if (!outcome.ok()) return outcome.error_text();
  }
  return {};
}

std::string build_smoke_with_nvcc(const Installation& installation, const std::string& program,
                                  const Path& folder, const SavedResults& saved_results) {
  const Pin& pin = installation.pin();
  std::vector<Strings> steps;
  if (const Path kernel =
          saved_results.find_file(saved_kernel_name(installation, installation.compiler));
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
  const std::string error_text = run_nvcc_steps(installation, steps, folder);
  return error_text.empty() ? lto.get() : error_text;
}

}  // namespace

std::string build_smoke_program(const Installation& installation, const Path& program,
                                const SavedResults& saved_results) {
  const report::Task task("Compiling the smoke test");
  const TemporaryFolder scratch(state_folder(installation.folder.parent_path()) / "tmp");
  refresh_file(scratch.path() / "smoke.cpp", resource("provider/gpu/smoke.cu"));
  const std::string built = std::string("smoke") + os::program_suffix;
  std::string error_text =
      installation.uses_clang()
          ? build_smoke_with_clang(installation, scratch.path())
          : build_smoke_with_nvcc(installation, built, scratch.path(), saved_results);
  if (!error_text.empty()) return error_text;
  if (!is_file(scratch.path() / built)) return "the compiler wrote no program";
  write_file(program, read_file(scratch.path() / built), true);
  return {};
}

}  // namespace provision
