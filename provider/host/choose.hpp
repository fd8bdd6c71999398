#pragma once

// Chooses the host compiler: tries the candidates in order, and has a GCC or older C library
// headers supplied where the machine's own will not do.

#include "host/msvc.hpp"
#include "host/supply.hpp"
#include "host/trial.hpp"

namespace provision {

struct HostWish {
  Path named;     // HOST_COMPILER, located; empty for auto
  Path projects;  // the project's C++ compiler, located; may be empty
  Version cuda;
  const Platform& target;
  int oldest_gcc = 0;  // that the project can use
  MsvcLimits msvc_limits{};
};

// The named compiler; else the project's if nvcc accepts it, an installed one, or a supplied one.
// With no supplier, nothing is fetched. Throws a `lacking` error if there is none.
HostCompiler choose_compiler(const HostWish& wish, Trial& trial, Supplier* supplier, Facts& facts);

// The GCC majors to supply for that CUDA, best first. `newest_usable` is 0 for no limit.
std::vector<int> gcc_majors_to_supply(const Version& cuda, int newest_usable);

}  // namespace provision
