#pragma once

// What the guard knows of a pin and of the catalog. The helper writes it beside the guard, so that
// a build needs no helper.

#include "base/os.hpp"
#include "base/version.hpp"

namespace provision {

// A component of the catalog, whether the pin has it or not.
struct KnownPart {
  std::string name;
  std::string remedy;  // what to add to the request; empty if the pin has it
  bool is_product = false;
  Strings header_stems{};
  Strings sign_headers{};  // a folder with all of these, or the first and its library, has the part
  Strings libraries{};  // patterns for their names, without lib and the ending; the main one first

  bool operator==(const KnownPart&) const = default;
};

struct PinRules {
  std::string title;
  Version cuda;
  Path folder;  // of the generated files; empty for a toolkit that no project has
  Path root;
  Path include;
  Path libraries;
  Path runtime;
  Path nvcc;
  Path host_compiler;  // empty if there is none
  Path nvcc_host;      // what a bare nvcc should run for it
  Path header_guards;  // empty unless compilers here find another toolkit's headers by themselves
  Path header_view;    // links to the pin's headers, which a compiler takes for another folder
  Path driver_stubs;   // under their sonames, for a linker alone
  Path gcc_hooks;      // for COMPILER_PATH
  Path clang_shims;    // for PATH; empty if there is no Clang
  bool is_cross = false;
  StringMap msvc_environment{};
  Strings root_variables{};
  Strings cleared_variables{};
  std::vector<KnownPart> parts{};  // the runtime first
  Path compat{};  // set by `exec` and `env` where this machine needs it, and not in the text

  bool operator==(const PinRules&) const = default;

  [[nodiscard]] bool is_external() const { return root != folder; }
  // Its folders are searched in any case, and must not be moved to the front.
  [[nodiscard]] bool is_the_systems() const { return root == "/usr"; }

  // Paths beside `folder` are written relative to it, so that the project may move.
  [[nodiscard]] std::string text() const;
  static PinRules parse(std::string_view text, const Path& folder);
};

// Below the folder of the generated files.
constexpr const char* preload_folder = "preload/lib64";
constexpr const char* preload_folder_to_install = "preload/to-install";  // only with compat
constexpr const char* guard_rules_file = "share/cuda-provision/guard.rules";
inline Path guard_program(const Path& folder) {
  return folder / "share" / "cuda-provision" / (std::string("guard") + os::program_suffix);
}

// It comes with the machine's driver, and a toolkit has at most a stub of it.
inline bool is_driver_library(const std::string& name) {
  return glob_match_any({"libcuda.so*", "libnvidia-*"}, name);
}

}  // namespace provision
