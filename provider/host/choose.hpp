// Chooses the host compiler. It tries the machine's compilers in order, and has a GCC or older C
// library headers supplied if none of them works.

#pragma once

#include "host/msvc.hpp"
#include "host/supply.hpp"
#include "host/trial.hpp"

namespace provision {

struct CompilerRequirements {
  Path named;             // the path of HOST_COMPILER; empty to choose one
  Path project_compiler;  // the path of the project's C++ compiler; may be empty
  Version cuda;
  const Platform& target;
  int oldest_gcc = 0;  // the oldest that the project can use
  MsvcLimits msvc_limits{};
};

// Returns the named compiler if there is one. Otherwise returns the first that nvcc accepts of the
// project's, the installed ones and the supplied ones. Without a supplier, nothing is downloaded.
// Throws a `not_found` error if none works.
HostCompiler choose_compiler(const CompilerRequirements& requirements, TrialCompile& trial,
                             CompilerSupplier* supplier, SavedResults& saved_results);

// The GCC majors to supply for that CUDA, best first. `newest_usable` is 0 for no limit.
std::vector<int> gcc_majors_to_supply(const Version& cuda, int newest_usable);

}  // namespace provision
