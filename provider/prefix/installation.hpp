#pragma once

#include <optional>

#include "catalog/architectures.hpp"
#include "catalog/series.hpp"
#include "lock/entry.hpp"
#include "prefix/toolkit.hpp"

namespace provision {

struct HostCompiler {
  Path path;  // empty for a prefix of another operating system
  CompilerFamily family = CompilerFamily::none;
  Version version;
  Path supplied_folder{};   // set when we supplied it, or headers for it
  Archives archives{};      // what that folder was made from
  StringMap environment{};  // that an MSVC toolset needs

  [[nodiscard]] std::string title() const { return name_of(family) + " " + version.str(); }
  // With where it is.
  [[nodiscard]] std::string description() const {
    if (path.empty()) return "none";
    return title() + " (" + (supplied_folder.empty() ? path.string() : "supplied") + ")";
  }
  // The same wherever the project is.
  [[nodiscard]] std::string identity() const {
    return title() + " " + (supplied_folder.empty() ? path : supplied_folder.filename()).string();
  }
};

// Paths into `prefix_folder` are written relative to it.
Json to_json(const HostCompiler& compiler, const Path& prefix_folder);
HostCompiler compiler_from_json(const Json& json, const Path& prefix_folder);

// A prefix, and all that it was made from. Its provision.json holds this.
struct Installation {
  LockEntry entry;
  Archives tools;  // this machine's, in a cross build
  HostCompiler compiler;
  Architectures architectures;
  Path folder;                   // holds the generated files
  Toolkit toolkit;               // in `folder`, except under CUDA_PROVISION_USE
  HostCompiler cuda_compiler{};  // a Clang; empty where nvcc compiles CUDA code

  [[nodiscard]] const Pin& pin() const { return entry.pin; }
  [[nodiscard]] const Platform& platform() const { return Platform::named(entry.request.platform); }
  [[nodiscard]] bool runs_here() const { return platform().same_machine(Platform::host()); }
  [[nodiscard]] bool uses_clang() const { return !cuda_compiler.path.empty(); }
  [[nodiscard]] bool is_external() const { return toolkit.root != folder; }

  // <version>-<content id>
  [[nodiscard]] std::string folder_name() const;
  [[nodiscard]] std::string record_text() const;
  static std::optional<Installation> read(const Path& folder);
};

// Without copies that were made by hand, which have other names.
std::vector<Installation> installations_in(const Path& prefix_folder);
// Where a linker finds the driver's stubs under their sonames.
Path driver_stubs_folder(const Installation& installation);
// The supplied compilers and headers.
std::vector<Path> supplied_folders_in(const Path& prefix_folder);

}  // namespace provision
