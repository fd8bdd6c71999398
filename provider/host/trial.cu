// This file has two uses, so that one compile serves both. It holds the smoke test's kernel. It is
// also the trial compile: a host compiler is accepted if nvcc can parse its standard library.

__global__ void square_and_add(const float* in, float* out, int count) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) out[i] = in[i] * in[i] + 1;
}

void* smoke_kernel() { return reinterpret_cast<void*>(square_and_add); }

#if defined(__CUDA_ARCH__) ? defined(TRIAL_FOR_DEVICE) : defined(TRIAL_FOR_HOST)
// Supported compiler versions have been known to fail in these headers.
#include <cmath>
#include <functional>
#include <memory>
#include <random>
#include <tuple>
#include <type_traits>

// A C++ library calls thread functions that much older C library headers lack.
#ifdef SUPPLIED
#include <mutex>
#endif

__device__ float half_of_root(float value) { return std::sqrt(value) / 2; }

int apply(int value) {
  const std::function<int(int)> twice = [](int x) { return 2 * x; };
  return twice(*std::make_shared<int>(std::get<0>(std::make_tuple(value))));
}
#endif
