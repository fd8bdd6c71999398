// An installation is a prefix together with everything that it was made from. It is stored in the
// prefix's provision.json.

#pragma once

#include <optional>

#include "catalog/architectures.hpp"
#include "catalog/series.hpp"
#include "lock/entry.hpp"
#include "prefix/toolkit.hpp"

namespace provision {

struct HostCompiler {
  Path path;  // empty for a prefix that is for another operating system
  CompilerFamily family = CompilerFamily::none;
  Version version;
  Path supplied_folder{};   // set if we supplied the compiler, or C library headers for it
  Archives archives{};      // the packages that the supplied folder was made from
  StringMap environment{};  // the variables that an MSVC toolset needs

  [[nodiscard]] std::string title() const { return name_of(family) + " " + version.str(); }
  // The title, with the compiler's path or "supplied".
  [[nodiscard]] std::string description() const {
    if (path.empty()) return "none";
    return title() + " (" + (supplied_folder.empty() ? path.string() : "supplied") + ")";
  }
  // Identifies the compiler, and stays the same when the project moves.
  [[nodiscard]] std::string identity() const {
    return title() + " " + (supplied_folder.empty() ? path : supplied_folder.filename()).string();
  }
};

// Paths into `prefix_folder` are written relative to it.
Json to_json(const HostCompiler& compiler, const Path& prefix_folder);
HostCompiler compiler_from_json(const Json& json, const Path& prefix_folder);

struct Installation {
  LockEntry entry;
  Archives tools;  // in a cross build, the archives of this machine's tools
  HostCompiler compiler;
  Architectures architectures;
  Path folder;                   // holds the generated files
  Toolkit toolkit;               // it is in `folder`, except under CUDA_PROVISION_USE
  HostCompiler cuda_compiler{};  // a Clang; empty where nvcc compiles CUDA code

  [[nodiscard]] const Pin& pin() const { return entry.pin; }
  [[nodiscard]] const Platform& platform() const { return Platform::named(entry.request.platform); }
  [[nodiscard]] bool runs_here() const { return platform().same_machine(Platform::host()); }
  [[nodiscard]] bool uses_clang() const { return !cuda_compiler.path.empty(); }
  [[nodiscard]] bool is_external() const { return toolkit.root != folder; }

  // <CUDA version>-<hash of everything that affects the contents>
  [[nodiscard]] std::string folder_name() const;
  [[nodiscard]] std::string record_text() const;
  static std::optional<Installation> read(const Path& folder);
};

// Ignores copies of a prefix that the user made under another name.
std::vector<Installation> installations_in(const Path& prefix_folder);
// A folder in which the linker finds the driver's stub libraries under their sonames.
Path driver_stubs_folder(const Installation& installation);
// The folders of supplied compilers and C library headers.
std::vector<Path> supplied_folders_in(const Path& prefix_folder);

}  // namespace provision
