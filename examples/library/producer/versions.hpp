#pragma once

#include <cuda_runtime.h>

#include <string>

// Names the CUDA that the library was built with, and the cuDNN that is loaded.
std::string describe_versions();
