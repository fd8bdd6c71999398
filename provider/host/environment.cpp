#include "host/environment.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

bool holds_other_toolkit(const Path& folder, const Path& root) {
  if (!is_folder(folder) ||
      (!root.empty() && is_inside(fs::canonical(folder), fs::weakly_canonical(root))))
    return false;
  // The driver's own folder has a libcuda.so too, and is no toolkit.
  const Strings signs{"cuda_runtime.h", "cudnn.h",  "libcudart.so", "libcudnn.so",
                      "nvcc",           "nvcc.exe", "bin/nvcc",     "bin/nvcc.exe"};
  return (folder.filename() == "stubs" && is_file(folder / "libcuda.so")) ||
         std::any_of(signs.begin(), signs.end(),
                     [&](const std::string& sign) { return is_file(folder / sign); });
}

bool flag_fights_pin(const std::string& word, const Path& root) {
  if (glob_match_any({"-ccbin*", "--compiler-bindir*"}, word)) return true;
  const Strings folders = split(word.substr(std::min(word.find('/'), word.size())), ",\"'");
  return std::any_of(folders.begin(), folders.end(),
                     [&](const auto& folder) { return holds_other_toolkit(folder, root); });
}

}  // namespace

std::vector<Conflict> conflicts_with(const Path& root) {
  std::vector<Conflict> conflicts;
  for (const std::string variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PATH",
        "CMAKE_PREFIX_PATH", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    for (const std::string& folder : split(os::env(variable), os::path_separator)) {
      if (holds_other_toolkit(folder, root))
        conflicts.push_back({variable, folder, variable == "CPATH"});
    }
  }
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    for (const std::string& word : split(os::env(variable), " \t")) {
      if (flag_fights_pin(word, root)) conflicts.push_back({variable, word, true});
    }
  }
  for (const char* variable : {"CUDACXX", "CUDAHOSTCXX", "NVCC_CCBIN"}) {
    const std::string value = os::env(variable);
    if (!value.empty() && (root.empty() || !is_inside(value, root)))
      conflicts.push_back({variable, value, false});
  }
  return conflicts;
}

StringMap nvcc_environment() {
  // Relative, because with --threads nvcc trips over a space in the path.
  StringMap changes{{"TMPDIR", "."}, {"LC_ALL", "C"}};
  for (const char* variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
        "NVCC_CCBIN", "INCLUDES", "LIBRARIES"}) {
    changes[variable] = "";
  }
  return changes;
}

Strings user_allowances() {
  const bool asked = has_text(os::env("NVCC_PREPEND_FLAGS") + os::env("NVCC_APPEND_FLAGS"),
                              "-allow-unsupported-compiler");
  return asked ? Strings{"-allow-unsupported-compiler"} : Strings();
}

}  // namespace provision
