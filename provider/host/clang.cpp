#include "host/clang.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/report.hpp"
#include "host/candidates.hpp"
#include "host/environment.hpp"
#include "host/trial.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

constexpr const char* back_to_nvcc =
    "leave out CMAKE_CUDA_COMPILER (--cuda-compiler for the command) to get the pin's nvcc";

Version newest_cuda_for_clang(int major) {
  Version newest;
  for (const Series& series : all_series()) {
    if (series.oldest_cuda_clang <= major) newest = series.version;
  }
  return newest;
}

}  // namespace

HostCompiler identify_cuda_compiler(const std::string& name, const Version& cuda,
                                    const Platform& target, SavedResults& saved_results) {
  const std::string what = "cannot use the CUDA compiler " + name;
  const Path path = locate_compiler(name);
  if (path.empty()) throw Error(what, "there is no such program", back_to_nvcc);
  if (target.windows() || !target.same_machine(Platform::host()))
    throw Error(what, "only nvcc can serve a cross build or Windows", back_to_nvcc);
  const auto clang =
      path.stem() == "nvcc" ? std::nullopt : identify_compiler(path, target, saved_results);
  if (!clang || clang->family != CompilerFamily::clang)
    throw Error(what, "a pin is compiled by its own nvcc or by Clang, and this is neither",
                back_to_nvcc);

  const int oldest = series_of(cuda).oldest_cuda_clang;
  if (clang->version.part(0) >= oldest) return *clang;
  const Version fitting = newest_cuda_for_clang(clang->version.part(0));
  throw Error(
      fmt::format("Clang {} is too old for CUDA {}", clang->version.str(), cuda.first(2).str()),
      fmt::format("that CUDA takes Clang {} or newer", oldest),
      fmt::format("name a newer Clang{}, or {}",
                  fitting.empty() ? "" : ", use VERSION " + fitting.str(), back_to_nvcc));
}

Strings clang_architecture_flags(const Architectures& architectures) {
  Strings flags;
  for (const Architecture& architecture : architectures) {
    const std::string name = fmt::format("sm_{}{}", architecture.number, architecture.suffix);
    add_once(flags, "--cuda-gpu-arch=" + name);
    add_once(flags, (architecture.ptx ? "--cuda-include-ptx=" : "--no-cuda-include-ptx=") + name);
  }
  return flags;
}

ProcessResult run_clang(const HostCompiler& clang, const Toolkit& toolkit, const Strings& arguments,
                        const Path& folder) {
  // By itself, Clang searches /usr/local/include before the toolkit.
  Strings words{
      clang.path.string(), "--driver-mode=g++",      "--cuda-path=" + toolkit.root.string(),
      "-isystem",          toolkit.include.string(), "-w"};
  append(words, arguments);
  return run({words, nvcc_environment(), folder});
}

Architectures try_clang(const Installation& installation, bool architectures_were_chosen,
                        const Toolkit& toolkit, const Path& folder) {
  const HostCompiler& clang = installation.cuda_compiler;
  const report::Task task("Trying " + clang.title() + " on CUDA code");
  refresh_file(folder / "kernel.cu", "__attribute__((global)) void kernel() {}\n");
  refresh_file(folder / header_that_clang_includes, "");
  const auto compile = [&](const Architecture& architecture, const Strings& flags) {
    Strings arguments = clang_architecture_flags({architecture});
    append(arguments, flags);
    append(arguments, {"-c", "kernel.cu", "-o", "kernel.o"});
    return run_clang(clang, toolkit, arguments, folder);
  };
  const auto refusal = [&](const std::string& what, const ProcessResult& outcome) {
    return Error(fmt::format("Clang {} cannot build for {}", clang.version.str(), what),
                 first_compile_error(outcome),
                 std::string("name a newer Clang, or ") + back_to_nvcc);
  };
  const std::string cuda = "CUDA " + installation.pin().cuda.first(2).str();

  Architectures kept;
  for (const Architecture& architecture : installation.architectures) {
    // Without the headers, each of these compiles is quick.
    const ProcessResult outcome = compile(architecture, {"--cuda-device-only", "-nocudainc"});
    if (outcome.ok()) {
      kept.push_back(architecture);
    } else if (architectures_were_chosen || kept.empty()) {
      throw refusal(fmt::format("sm_{}{} with {}", architecture.number, architecture.suffix, cuda),
                    outcome);
    }
  }
  if (const ProcessResult outcome = compile(kept.back(), {"-I."}); !outcome.ok())
    throw refusal(cuda, outcome);
  // The PTX of the newest architecture covers the GPUs that this Clang does not know.
  if (!architectures_were_chosen) kept.back().ptx = true;
  return kept;
}

}  // namespace provision
