#include "versions.hpp"

#include <cudnn.h>

std::string describe_versions() {
  return "CUDA " + std::to_string(CUDART_VERSION) + ", cuDNN " + std::to_string(cudnnGetVersion());
}
