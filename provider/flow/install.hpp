// The main flow, from a request to a working, tested prefix. Start reading here.

#pragma once

#include "flow/compiler.hpp"
#include "flow/machine_check.hpp"
#include "flow/workspace.hpp"

namespace provision {

struct InstallOptions {
  Request request;
  std::vector<Path> user_files{};
  Strings architectures{};
  CompilerOptions compiler{};
  SmokeMode smoke = SmokeMode::automatic;
  Path external_toolkit{};  // CUDA_PROVISION_USE
  Path build_folder{};      // set when a CMake or Meson module calls
  // reuse the last install's architectures and compiler unless they are named
  bool reuses_last_choices = false;
  bool moves_stable_names = false;  // see emit/stable_names.hpp
};

struct InstallResult {
  Installation installation;
  Path lock_file;
  DriverVerdict verdict;
  SmokeReport smoke;
  bool is_new = false;  // the project has not had this pin before
};

// Runs every stage that docs/architecture.md lists, from the pin to the smoke test and the lock.
InstallResult install(Workspace& workspace, const InstallOptions& options);

// Only makes sure that the prefix exists and is intact. It does not probe the driver, run the smoke
// test or change the project's lock.
Installation provide_for_shell(Workspace& workspace, const InstallOptions& options);

}  // namespace provision
