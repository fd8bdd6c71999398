// Works out which CUDA release and products a file of the user's holds.

#pragma once

#include "catalog/components.hpp"
#include "prefix/plan.hpp"

namespace provision {

// Versions are read from the files' contents, not their names. They are empty where the files do
// not say.
struct FileContents {
  Plan files;
  // the platform that the files are for, if it is not the requested one
  std::string foreign_platform;
  Version cuda;       // X.Y, or the full release if the files show it
  Versions releases;  // the releases that have exactly this nvcc, runtime or cuBLAS
  ProductVersions products;
};

// `cuda` selects among the copies in an archive that has files for several CUDA majors.
FileContents identify(const StoredArchive& stored, const Platform& platform, const Version& cuda);

// The CUDA (X or X.Y) that the product in those files was built for. Empty if they do not show it.
Version cuda_of_product(const Component& product, const StoredArchive& stored, const Plan& files);

}  // namespace provision
