#pragma once

#include "prefix/plan.hpp"

namespace provision {

// What one of the user's files holds, going by its contents alone. Empty where they do not tell.
struct Contents {
  Plan files;
  std::string foreign_platform;  // set when it is not for the platform asked about
  Version cuda;                  // X.Y, or the release where that shows
  Versions releases;             // those that have this very nvcc, runtime or cuBLAS
  Version cudnn;
  Version cudnn_cuda;  // what the cuDNN was built for: X, or X.Y
};

// `cuda` picks among the copies in an archive that serves several.
Contents identify(const Stored& stored, const Platform& platform, const Version& cuda);

}  // namespace provision
