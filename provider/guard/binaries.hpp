#pragma once

// Judges an object, a library or a program by what is in it, and by what it will load.

#include "guard/ownership.hpp"

namespace provision {

// Kernels that another CUDA compiled.
Findings judge_device_code(const Ownership& ownership, const Path& file);

// A static runtime that is not the pin's, as far as the file has kept its symbols.
Findings judge_static_runtime(const Ownership& ownership, const Path& file);

// A toolkit's library that a file needs, itself or through other libraries.
struct NeededLibrary {
  std::string soname;
  Path needed_by;
  Path found;               // where the loader would find it; empty if nowhere
  bool is_certain = false;  // the file's own run path decides, whatever the environment says
};

std::vector<NeededLibrary> toolkit_libraries_needed_by(const Ownership& ownership,
                                                       const Path& file);

// Whether one of these files needs a library of a toolkit or of the driver, itself or through
// others.
bool any_needs_cuda(const Ownership& ownership, const std::vector<Path>& files);

// Nothing if it is the pin's, or none that can be found while the pin has it.
std::optional<Finding> judge_needed_library(const Ownership& ownership,
                                            const NeededLibrary& library);

}  // namespace provision
