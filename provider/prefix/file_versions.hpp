// Reads version numbers out of the headers, programs and libraries that a plan lists.

#pragma once

#include "catalog/components.hpp"
#include "prefix/plan.hpp"

namespace provision {

// The plan's files whose paths match one of the patterns.
std::vector<const PlannedFile*> files_like(const Plan& files, const Strings& patterns);
std::vector<const PlannedFile*> libraries_of(const Component& product, const Plan& files);
// Returns an empty string if the plan has no such file.
std::string text_of(const Plan& files, const std::string& path);

// Each of the following returns an empty version if the files do not state one.

// The version that follows one of the markers in a binary.
Version version_behind(const Path& file, const Strings& markers);

struct NvccVersion {
  Version series;  // such as 11.8
  Version exact;   // such as 11.8.89
};

NvccVersion nvcc_version(const Plan& files);
// From the file name of the component's main library.
Version library_version(const Plan& files, const Component& component);
ProductVersions products_by_headers(const Plan& files);
// The CUDA that the product's library says it was built for.
Version stated_cuda_of(const Component& product, const Plan& files);

}  // namespace provision
