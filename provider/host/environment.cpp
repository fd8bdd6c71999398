#include "host/environment.hpp"

#include "base/files.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

bool is_outside(const Path& folder, const Path& root) {
  return is_folder(folder) &&
         (root.empty() || !is_inside(fs::canonical(folder), fs::weakly_canonical(root)));
}

bool holds_other_toolkit(const Path& folder, const Path& root) {
  if (!is_outside(folder, root)) return false;
  const Strings signs = toolkit_signs();
  // The driver's own folder has a libcuda.so too, and is no toolkit.
  return (folder.filename() == "stubs" && is_file(folder / "libcuda.so")) ||
         std::any_of(signs.begin(), signs.end(),
                     [&](const std::string& sign) { return is_file(folder / sign); });
}

bool holds_other_nvcc(const Path& folder, const Path& root) {
  const std::string nvcc = std::string("nvcc") + os::program_suffix;
  return is_outside(folder, root) && (is_file(folder / nvcc) || is_file(folder / "bin" / nvcc));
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
      if (holds_other_toolkit(folder, root)) {
        conflicts.push_back({variable, folder, variable == "CPATH"});
      } else if (holds_other_nvcc(folder, root)) {
        conflicts.push_back({variable, folder, false});
      }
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
