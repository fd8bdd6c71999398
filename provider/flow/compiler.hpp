// Finds the host compiler for an installation, and checks a Clang that is to compile CUDA code.

#pragma once

#include "flow/archive_services.hpp"
#include "host/msvc.hpp"
#include "prefix/installation.hpp"

namespace provision {

struct CompilerOptions {
  std::string named{};             // HOST_COMPILER; empty to choose one
  std::string project_compiler{};  // the project's C++ compiler; empty for the machine's default
  std::string for_cuda{};          // a Clang; empty for the pin's nvcc
  bool only_unpacks = false;       // if so, a missing MSVC is only a warning
  MsvcLimits msvc_limits{};
};

// Only the few archives that make up nvcc are downloaded for this. The project remembers the
// choice, so it survives the removal of the store. If there is no remembered choice,
// `before_trials` is called first.
HostCompiler find_host_compiler(
    ArchiveServices services, const Path& prefix_folder, const Installation& installation,
    const CompilerOptions& options, const std::function<void()>& before_trials = [] {});

// Tries the installation's Clang on CUDA code, and remembers the result. See try_clang.
Architectures check_cuda_compiler(ArchiveServices services, const Path& prefix_folder,
                                  const Installation& installation, bool architectures_were_chosen);

}  // namespace provision
