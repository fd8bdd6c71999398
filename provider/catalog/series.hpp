#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/version.hpp"

namespace provision {

// What all updates of one CUDA X.Y share.
struct Series {
  Version version;
  std::vector<int> architectures;
  std::map<std::string, std::pair<int, int>> compilers;  // by family: lowest and highest accepted
  int preferred_gcc = 0;
  Version glibc_breaks;  // the first glibc whose headers clash; empty if none is known

  [[nodiscard]] bool clashes_with(const Version& glibc) const {
    return !glibc_breaks.empty() && glibc >= glibc_breaks;
  }
};

// Oldest first.
const std::vector<Series>& all_series();
// For a release that the catalog has never heard of, the series before it stands in.
const Series& series_of(const Version& cuda);
bool is_known_series(const Version& cuda);

}  // namespace provision
