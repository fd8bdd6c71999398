#pragma once

#include "catalog/components.hpp"
#include "prefix/plan.hpp"

namespace provision {

// What some files hold, going by its contents alone. Empty where they do not tell.
struct Contents {
  Plan files;
  std::string foreign_platform;  // set when it is not for the platform asked about
  Version cuda;                  // X.Y, or the release where that shows
  Versions releases;             // those that have this very nvcc, runtime or cuBLAS
  ProductVersions products;
};

// `cuda` picks among the copies in an archive that serves several.
Contents identify(const Stored& stored, const Platform& platform, const Version& cuda);

// The CUDA, as X or X.Y, that the product among those files was built for. Empty if it does not
// show.
Version cuda_of_product(const Component& product, const Stored& stored, const Plan& files);

// Throws unless the versions that the files state are the pin's.
void require_pinned_versions(const Plan& files, const Pin& pin);

}  // namespace provision
