// Checks an object, library or program for parts of another toolkit, both in it and among the
// libraries that it will load.

#pragma once

#include "guard/classifier.hpp"

namespace provision {

// Finds kernels that another CUDA compiled.
Findings check_device_code(const FileClassifier& classifier, const Path& file);

// Finds a static runtime that is not the pin's. This needs the file's symbols.
Findings check_static_runtime(const FileClassifier& classifier, const Path& file);

// A toolkit library that a file needs, directly or through other libraries.
struct NeededLibrary {
  std::string soname;
  Path needed_by;
  Path found;               // where the loader would find it; empty if nowhere
  bool is_certain = false;  // the run path decides, so the environment cannot change `found`
};

std::vector<NeededLibrary> toolkit_libraries_needed_by(const FileClassifier& classifier,
                                                       const Path& file);

// Whether any of these files needs a toolkit or driver library, directly or not.
bool any_needs_cuda(const FileClassifier& classifier, const std::vector<Path>& files);

// Returns nothing if the library is the pin's, or if it cannot be found but the pin has it.
std::optional<Finding> check_needed_library(const FileClassifier& classifier,
                                            const NeededLibrary& library);

}  // namespace provision
