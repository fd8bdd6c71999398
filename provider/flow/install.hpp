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
  Path use{};                 // CUDA_PROVISION_USE
  Path build_folder{};        // of the module that calls
  bool as_last_time = false;  // architectures and a compiler that are not named are the pin's last
  bool moves_stable_names = false;
};

struct Installed {
  Installation installation;
  Path lock_file;
  Verdict verdict;
  SmokeReport smoke;
  bool is_new = false;  // the project has not had this pin before
};

// The whole job: request, pin, store, host compiler, prefix, generated files, smoke test.
Installed install(Workspace& workspace, const InstallOptions& options);

// Only what a shell needs: a sound prefix. The driver is not asked, no smoke test runs, and the
// project's own pin stays as it is.
Installation provide_for_shell(Workspace& workspace, const InstallOptions& options);

}  // namespace provision
