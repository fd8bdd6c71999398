// The guard's description of a pin. The helper writes it to a file beside the guard, so that a
// build does not need the helper.

#pragma once

#include "base/os.hpp"
#include "base/version.hpp"

namespace provision {

// A component of the catalog, whether the pin has it or not.
struct KnownComponent {
  std::string name;
  std::string how_to_add;  // what to add to the request; empty if the pin has it
  bool is_product = false;
  Strings header_stems{};
  // A folder holds the component if it has the first and last of these, or the first and the
  // library.
  Strings marker_headers{};
  // Patterns for the library names, without "lib" and the suffix. The main library is first.
  Strings libraries{};

  bool operator==(const KnownComponent&) const = default;
};

struct PinRules {
  std::string title;
  Version cuda;
  Path folder;  // holds the generated files; empty for a toolkit that belongs to no project
  Path root;
  Path include;
  Path libraries;
  Path runtime;
  Path nvcc;
  Path host_compiler;     // empty if there is none
  Path nvcc_host;         // the host compiler for an nvcc that is run without -ccbin
  Path blocking_headers;  // empty unless compilers here find another toolkit's headers by default
  Path header_view;   // links to the pin's headers, which a compiler treats as a different folder
  Path driver_stubs;  // the driver's stubs under their sonames, only for the linker
  Path gcc_hooks;     // goes on COMPILER_PATH
  Path clang_shims;   // goes on PATH; empty if there is no Clang
  bool is_cross = false;
  StringMap msvc_environment{};
  Strings root_variables{};
  Strings cleared_variables{};
  Strings name_prefixes{};              // the catalog's nvidia_name_prefixes()
  std::vector<KnownComponent> parts{};  // the runtime is first
  Path compat{};  // not saved; `exec` and `env` set it if this machine needs compat

  bool operator==(const PinRules&) const = default;

  [[nodiscard]] bool is_external() const { return root != folder; }
  // A toolkit in /usr is searched anyway, and moving its folders to the front would break other
  // things.
  [[nodiscard]] bool is_in_usr() const { return root == "/usr"; }

  // Our own paths are written relative to `folder`, so that the project can be moved.
  [[nodiscard]] std::string text() const;
  static PinRules parse(std::string_view text, const Path& folder);
};

// These paths are relative to the folder of the generated files.
constexpr const char* preload_folder = "preload/lib64";
constexpr const char* preload_folder_to_install = "preload/to-install";  // only with compat
constexpr const char* guard_rules_file = "share/cuda-provision/guard.rules";
inline Path guard_program(const Path& folder) {
  return folder / "share" / "cuda-provision" / (std::string("guard") + os::program_suffix);
}

// Such a library comes with the machine's driver. A toolkit has at most a stub of it.
inline bool is_driver_library(const std::string& name) {
  return glob_match_any({"libcuda.so*", "libnvidia-*"}, name);
}

}  // namespace provision
