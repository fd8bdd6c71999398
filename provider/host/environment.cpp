#include "host/environment.hpp"

#include "base/files.hpp"
#include "catalog/components.hpp"
#include "guard/environment.hpp"

namespace provision {
namespace {

bool holds_a_toolkit(const Path& folder) {
  Strings markers = toolkit_marker_files();
  for (const char* program : {"nvcc", "bin/nvcc"})
    markers.push_back(program + std::string(os::program_suffix));
  // The driver's own folder has a libcuda.so too, so only one in stubs/ indicates a toolkit.
  if (folder.filename() == "stubs") markers.emplace_back("libcuda.so");
  return std::ranges::any_of(markers,
                             [&](const std::string& sign) { return is_file(folder / sign); });
}

bool names_a_toolkit_or_compiler(const std::string& flag) {
  const Strings folders = split(flag.substr(std::min(flag.find('/'), flag.size())), ",\"'");
  return glob_match_any({"-ccbin*", "--compiler-bindir*"}, flag) ||
         std::ranges::any_of(folders, holds_a_toolkit);
}

}  // namespace

std::vector<ToolkitVariable> toolkit_variables() {
  std::vector<ToolkitVariable> found;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PATH",
                           "CMAKE_PREFIX_PATH", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    for (const std::string& folder : split(os::env(name), os::path_separator)) {
      if (holds_a_toolkit(folder)) found.push_back({name, folder});
    }
  }
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    for (const std::string& flag : split(os::env(name), " \t")) {
      if (names_a_toolkit_or_compiler(flag)) found.push_back({name, flag});
    }
  }
  for (const char* name : {"CUDACXX", "CUDAHOSTCXX", "NVCC_CCBIN"}) {
    if (!os::env(name).empty()) found.push_back({name, os::env(name)});
  }
  return found;
}

StringMap nvcc_environment() {
  // TMPDIR is relative, because nvcc with --threads fails on a space in that path.
  StringMap changes{{"TMPDIR", "."}, {"LC_ALL", "C"}, {guard_variable, ""}};
  for (const char* variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
        "NVCC_CCBIN", "INCLUDES", "LIBRARIES"}) {
    changes[variable] = "";
  }
  return changes;
}

Strings user_nvcc_flags() {
  const bool asked = has_text(os::env("NVCC_PREPEND_FLAGS") + os::env("NVCC_APPEND_FLAGS"),
                              "-allow-unsupported-compiler");
  return asked ? Strings{"-allow-unsupported-compiler"} : Strings();
}

}  // namespace provision
