// Writes a shared library that has no code and no symbols, and only makes the loader load others.

#pragma once

#include "base/text.hpp"

namespace provision {

struct ForwardingLibrary {
  std::string soname;
  int machine = 0;
  Strings needed;
  std::string run_path;  // a DT_RPATH, which comes before LD_LIBRARY_PATH
  Strings versions;      // the symbol versions that programs will require of this soname

  [[nodiscard]] std::string bytes() const;
};

}  // namespace provision
