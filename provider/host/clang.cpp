#include "host/clang.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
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
                                    const Platform& target, Facts& facts) {
  const std::string what = "cannot use the CUDA compiler " + name;
  const Path path = locate_compiler(name);
  if (path.empty()) throw Error(what, "there is no such program", back_to_nvcc);
  if (target.windows() || !target.same_machine(Platform::host()))
    throw Error(what, "only nvcc can serve a cross build or Windows", back_to_nvcc);
  const auto clang = path.stem() == "nvcc" ? std::nullopt : identify_compiler(path, target, facts);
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

Architectures architectures_for_clang(const HostCompiler& clang, Architectures architectures,
                                      bool were_chosen, Facts& facts) {
  const std::string key = "gpus-" + compiler_fingerprint(clang.path);
  std::optional<Json> listing = facts.get(key);
  if (!listing) {
    const Outcome outcome =
        run({{clang.path.string(), "--target=nvptx64", "--print-supported-cpus"}});
    listing = Json{{"text", outcome.out + outcome.err}};
    if (outcome.ok()) facts.put(key, *listing);
  }
  const Strings known = split(text_at(*listing, "text"), " \t\n");
  Architectures kept;
  for (const Architecture& architecture : architectures) {
    const std::string name = fmt::format("sm_{}{}", architecture.number, architecture.suffix);
    if (contains(known, name)) {
      kept.push_back(architecture);
    } else if (were_chosen || kept.empty()) {
      throw Error(
          fmt::format("Clang {} cannot build for {}", clang.version.str(), name),
          "`" + clang.path.string() + " --target=nvptx64 --print-supported-cpus` does not list it",
          std::string("name a newer Clang or other architectures, or ") + back_to_nvcc);
    }
  }
  // The PTX of the newest serves the GPUs that this Clang does not know.
  if (!were_chosen) kept.back().ptx = true;
  return kept;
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

Outcome run_clang(const HostCompiler& clang, const Toolkit& toolkit, const Strings& arguments,
                  const Path& folder) {
  // By itself, Clang searches /usr/local/include before the toolkit.
  Strings words{
      clang.path.string(), "--driver-mode=g++",      "--cuda-path=" + toolkit.root.string(),
      "-isystem",          toolkit.include.string(), "-w"};
  append(words, arguments);
  return run({words, nvcc_environment(), folder});
}

void try_clang(const Installation& installation, const Toolkit& toolkit, const Path& folder) {
  const HostCompiler& clang = installation.cuda_compiler;
  const report::Task task("Trying " + clang.title() + " on CUDA code");
  refresh_file(folder / "check.cu", resource("provider/host/check.cu"));
  refresh_file(folder / header_that_clang_includes, "");
  Strings arguments = clang_architecture_flags({installation.architectures.back()});
  append(arguments, {"-I.", "-std=c++17", "-c", "check.cu", "-o", "check.o"});
  const Outcome outcome = run_clang(clang, toolkit, arguments, folder);
  if (outcome.ok()) return;
  throw Error(fmt::format("Clang {} cannot compile for CUDA {}", clang.version.str(),
                          installation.pin().cuda.first(2).str()),
              first_compile_error(outcome), std::string("name a newer Clang, or ") + back_to_nvcc);
}

}  // namespace provision
