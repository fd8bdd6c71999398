#pragma once

#include "flow/supplies.hpp"
#include "host/msvc.hpp"
#include "prefix/installation.hpp"

namespace provision {

struct CompilerOptions {
  std::string named{};        // HOST_COMPILER; empty for auto
  std::string projects{};     // the project's C++ compiler; empty for the machine's default
  std::string for_cuda{};     // a Clang; empty for the pin's nvcc
  bool only_unpacks = false;  // then Windows may go without one
  MsvcLimits msvc_limits{};
};

// The host compiler for an installation whose pin is known. Only the few archives that make up
// nvcc are fetched for this. The project remembers the choice, so it stands when the store is gone.
// Where it has none, `before_trials` is called first.
HostCompiler find_host_compiler(
    Supplies supplies, const Path& prefix_folder, const Installation& installation,
    const CompilerOptions& options, const std::function<void()>& before_trials = [] {});

// Likewise tries the installation's Clang on CUDA code; see try_clang.
Architectures check_cuda_compiler(Supplies supplies, const Path& prefix_folder,
                                  const Installation& installation, bool architectures_were_chosen);

}  // namespace provision
