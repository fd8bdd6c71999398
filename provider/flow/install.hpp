#pragma once

#include "flow/pinning.hpp"
#include "gpu/smoke.hpp"

namespace provision {

enum class SmokeMode { automatic, required, off };

struct InstallOptions {
  Request request;
  std::vector<Path> user_files{};
  Strings architectures{};
  std::string host_compiler{};     // empty for auto
  std::string project_compiler{};  // empty for the machine's default
  SmokeMode smoke = SmokeMode::automatic;
  Path use{};  // CUDA_PROVISION_USE
  Pinning pinning = Pinning::keep;
};

struct Installed {
  Installation installation;
  Path lock_file;
  Verdict verdict;
  SmokeReport smoke;
};

// The whole job: request, pin, store, host compiler, prefix, generated files, smoke test.
Installed install(Workspace& workspace, const InstallOptions& options);

// The prefix that was last installed for that pin, if it is still there.
std::optional<Installation> last_installation(const Workspace& workspace, const Pin& pin);

}  // namespace provision
