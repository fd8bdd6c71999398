// The GPUs, host compilers and glibc versions that each CUDA X.Y supports.

#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

enum class CompilerFamily { none, gcc, clang, msvc };

// Empty for none.
std::string name_of(CompilerFamily family);
CompilerFamily compiler_family_named(const std::string& name);

// What all updates of one CUDA X.Y have in common.
struct Series {
  Version version;
  std::vector<int> architectures;
  std::map<CompilerFamily, std::pair<int, int>> compilers;  // lowest and highest accepted
  int preferred_gcc = 0;
  int oldest_cuda_clang = 0;  // the oldest Clang that can compile CUDA code with it
  // The first glibc whose headers clash with this CUDA's. Empty if none is known.
  Version glibc_breaks;
  Version glibc_breaks_on_arm;

  [[nodiscard]] const Version& first_clashing_glibc(const Platform& target) const {
    return target.processor == "aarch64" && !glibc_breaks_on_arm.empty() ? glibc_breaks_on_arm
                                                                         : glibc_breaks;
  }
  [[nodiscard]] bool clashes_with(const Version& glibc, const Platform& target) const {
    return !first_clashing_glibc(target).empty() && glibc >= first_clashing_glibc(target);
  }
};

// Oldest first.
const std::vector<Series>& all_series();
// For a release that the catalog does not know, returns the newest series before it.
const Series& series_of(const Version& cuda);
bool is_known_series(const Version& cuda);

}  // namespace provision
