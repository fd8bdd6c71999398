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

// What all updates of one CUDA X.Y share.
struct Series {
  Version version;
  std::vector<int> architectures;
  std::map<CompilerFamily, std::pair<int, int>> compilers;  // lowest and highest accepted
  int preferred_gcc = 0;
  int oldest_cuda_clang = 0;  // that can compile CUDA code for it
  // The first glibc whose headers clash; empty if none is known.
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
// For a release that the catalog has never heard of, the series before it stands in.
const Series& series_of(const Version& cuda);
bool is_known_series(const Version& cuda);

}  // namespace provision
