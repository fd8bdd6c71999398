#include "host/trial.hpp"

#include <fmt/format.h>

#include <future>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
#include "catalog/components.hpp"
#include "guard/environment.hpp"
#include "host/candidates.hpp"
#include "host/environment.hpp"

namespace provision {
namespace {

// With -v, nvcc prints each step after "#$ " before it runs it.
std::string failed_step(const ProcessResult& outcome) {
  const size_t last = outcome.err.rfind("#$ ");
  if (last == std::string::npos) return "nvcc";
  const Strings words = split(outcome.err.substr(last + 3, 200), " \"\n");
  return words.empty() ? "nvcc" : Path(words[0]).stem().string();
}

bool is_the_toolkits_fault(const ProcessResult& outcome) {
  const std::string step = failed_step(outcome);
  const bool died = outcome.crashed || outcome.status == 126 || outcome.status == 127 ||
                    (outcome.status > 128 && outcome.status < 160);
  return step == "ptxas" || step == "fatbinary" ||
         (died && contains(Strings{"nvcc", "cicc", "cudafe++"}, step));
}

// nvcc parses the standard library once for the host and once for the device. Two runs do that in
// parallel.
ProcessResult compile_trial(const Toolkit& toolkit, const HostCompiler& compiler,
                            const Version& cuda, const Architectures& architectures,
                            const Path& folder) {
  Strings common{"-v"};
  // Some compilers pass in nvcc's default C++ dialect, and fail in the one that projects use.
  if (compiler.family != CompilerFamily::msvc)
    common.emplace_back(cuda.part(0) < 11 ? "-std=c++11" : "-std=c++17");
  if (!compiler.supplied_folder.empty()) common.emplace_back("-DSUPPLIED");
  Strings for_host = prepare_kernel_compile(cuda, architectures, folder);
  Strings for_device{
      architectures.front().nvcc_flag(), "-DTRIAL_FOR_DEVICE", "-o", "device.o", "-c", "trial.cu"};
  for_host.emplace_back("-DTRIAL_FOR_HOST");
  append(for_host, common);
  append(for_device, common);
  auto device = std::async(std::launch::async,
                           [&] { return run_nvcc(toolkit, compiler, for_device, folder); });
  ProcessResult host = run_nvcc(toolkit, compiler, for_host, folder);
  // With threads, the last step that nvcc prints need not be the one that failed, so repeat without
  // them.
  if (const auto threads = std::find(for_host.begin(), for_host.end(), "--threads");
      !host.ok() && threads != for_host.end() && is_the_toolkits_fault(host)) {
    for_host.erase(threads, threads + 2);
    host = run_nvcc(toolkit, compiler, for_host, folder);
  }
  return host.ok() ? device.get() : host;
}

// For the failures that trying another host compiler would not fix.
void throw_unless_compilers_fault(const ProcessResult& outcome, const Toolkit& toolkit,
                                  const Version& cuda, const Architectures& architectures,
                                  const Path& work_folder) {
  const std::string message = first_compile_error(outcome);
  if (has_text(outcome.err, "No space left")) {
    throw fs::filesystem_error("cannot compile in", work_folder,
                               std::make_error_code(std::errc::no_space_on_device));
  }
  if (has_text(outcome.err, "_HERE_=(null)")) {
    throw Error("nvcc cannot run from " + toolkit.root.string(),
                "the path has a character that this machine's code page lacks, and the disk has no "
                "short names",
                "set PREFIX (--prefix for the command) to a folder whose path is ASCII");
  }
  if (has_text(message, "gpu architecture")) {
    throw Error(fmt::format("CUDA {} cannot build for {}", cuda.str(),
                            join(architecture_names(architectures))),
                message, "name others in ARCHITECTURES; `nvcc --list-gpu-arch` shows them");
  }
  if (is_the_toolkits_fault(outcome)) {
    throw Error(
        fmt::format("CUDA {} is broken: its {} fails", cuda.str(), failed_step(outcome)), message,
        "run `cuda-provision verify --repair`; if the archive itself is bad, check the mirror");
  }
}

std::string trial_id(const Installation& installation, const HostCompiler& compiler) {
  const std::string whose =
      compiler.supplied_folder.empty() ? compiler_fingerprint(compiler.path) : compiler.identity();
  return short_id({toolkit_id_of(installation), whose,
                   std::string(resource("provider/host/trial.cu")), os::glibc_version(),
                   join(user_nvcc_flags())});
}

}  // namespace

Pin core_pin(const Pin& pin, const Platform& platform) {
  Pin core{pin.cuda, {}, with_dependencies({}, pin.cuda, platform), pin.archives};
  std::erase_if(core.archives,
                [&](const Archive& archive) { return !archive.serves_any_of(core.components); });
  return core;
}

std::string toolkit_id_of(const Installation& installation) {
  const Platform& platform = installation.platform();
  if (installation.pin().archives.empty()) return compiler_fingerprint(installation.toolkit.nvcc);
  std::string id = core_pin(installation.pin(), platform).id() + platform.name;
  for (const Archive& archive : installation.tools) id += archive.sha256;
  return id;
}

Strings prepare_kernel_compile(const Version& cuda, const Architectures& architectures,
                               const Path& folder) {
  refresh_file(folder / "trial.cu", resource("provider/host/trial.cu"));
  Strings arguments = quick_architecture_flags(architectures);
  append(arguments, {"-c", "trial.cu", "-o", kernel_object});
  // Under Wine, nvcc.exe with threads has lost its own temporary files.
  if (cuda >= Version({11, 2}) && !os::windows)
    append(arguments, {"--threads", std::to_string(os::cores())});
  return arguments;
}

std::string saved_kernel_name(const Installation& installation, const HostCompiler& compiler) {
  return "kernel-" + short_id({trial_id(installation, compiler),
                               join(architecture_names(installation.architectures))});
}

std::string first_compile_error(const ProcessResult& outcome) {
  Strings lines = split(outcome.err + "\n" + outcome.out, "\n");
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with('#') && !line.starts_with("#error");
  });
  for (const std::string& line : lines) {
    // Match the punctuation too, because a folder's name may contain these words.
    if (glob_match_any({"*#error*", "*error:*", "*: error *", "*fatal error*", "* fatal *:*"},
                       line))
      return line.substr(has_text(line, "#error") ? line.find("#error") : 0, 300);
  }
  std::erase(lines, "trial.cu");  // MSVC prints the name of each file that it reads
  if (!lines.empty()) return lines.back();
  return fmt::format("{} exited with status {}", failed_step(outcome), outcome.status);
}

ProcessResult run_nvcc(const Toolkit& toolkit, const HostCompiler& compiler,
                       const Strings& arguments, const Path& folder) {
  Strings words{toolkit.nvcc_to_run().string(), "-ccbin", compiler.path.string(),
                "-Wno-deprecated-gpu-targets"};
  append(words, user_nvcc_flags());
  StringMap environment = nvcc_environment();
  for (const auto& [name, value] : compiler.environment)
    environment[name] = name == "PATH" ? join({value, os::env(name)}, os::path_separator) : value;
  if (!compiler.environment.empty()) words.emplace_back(use_local_env_flag);
  append(words, arguments);
  return run({words, environment, folder});
}

bool fails_in_c_library(const std::string& output, const Path& toolkit_root) {
  // The trial includes only standard headers. So any header that is not the toolkit's, the
  // compiler's or the C++ library's belongs to the C library.
  const auto is_c_library_header = [&](const std::string& text) {
    const Path path = Path(text).lexically_normal();
    return has_text(path.filename().string(), ".h") && !is_inside(path, toolkit_root) &&
           !glob_match_any({"*/c++/*", "*/lib*/gcc*/*", "*/clang/*", "*/crt/*"},
                           path.generic_string());
  };
  const Strings lines = split(output, "\n");
  return std::ranges::any_of(lines, [&](const std::string& line) {
    const size_t error = line.find(": error");
    if (error == std::string::npos || line.starts_with('#')) return false;
    // As in: a.h(12): error: ... previous function "f" (declared at line 3 of b.h)
    const std::string earlier_place = text_after(text_after(line, "declared at ", ""), " of ", "");
    return is_c_library_header(line.substr(0, error)) || is_c_library_header(earlier_place);
  });
}

std::optional<Rejection> TrialCompile::rejection_of(const HostCompiler& compiler) {
  const Version& cuda = installation_.pin().cuda;
  const std::string key = "trial-" + trial_id(installation_, compiler);
  if (const auto known = saved_results_.get(key)) {
    const Rejection rejection{text_at(*known, "objection"), known->value("in_c_library", false)};
    return rejection.message.empty() ? std::nullopt : std::optional(rejection);
  }

  const Toolkit toolkit = toolkit_();
  const report::Task task("Trying " + compiler.title());
  const TemporaryFolder scratch(work_folder_);
  // The kernel is not needed when Clang compiles CUDA code, or when `mirror` only looks for a
  // compiler.
  const bool makes_kernel = !installation_.uses_clang() && !installation_.architectures.empty();
  const Architectures architectures =
      makes_kernel ? installation_.architectures
                   : Architectures{resolve_architectures({}, cuda, {}).front()};
  const ProcessResult outcome =
      compile_trial(toolkit, compiler, cuda, architectures, scratch.path());
  if (outcome.ok()) {
    if (makes_kernel && is_file(scratch.path() / kernel_object))
      write_file(saved_results_.new_file(saved_kernel_name(installation_, compiler)),
                 read_file(scratch.path() / kernel_object));
    saved_results_.put(key, Json::object());
    return std::nullopt;
  }
  Rejection rejection{first_compile_error(outcome),
                      fails_in_c_library(outcome.err + "\n" + outcome.out, toolkit.root)};

  throw_unless_compilers_fault(outcome, toolkit, cuda, architectures, work_folder_);
  // Save only lasting failures. Others may go away, as when the user installs missing headers.
  if (has_text(rejection.message, "unsupported") || has_text(rejection.message, "): error"))
    saved_results_.put(
        key, {{"objection", rejection.message}, {"in_c_library", rejection.in_c_library}});
  return rejection;
}

}  // namespace provision
