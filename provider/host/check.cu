// A host compiler is accepted when nvcc can read its standard library. These are the headers in
// which supported versions have been known to fail.
#include <cmath>
#include <functional>
#include <memory>
#include <random>
#include <tuple>
#include <type_traits>

// A C++ library calls thread functions that C library headers much older than itself lack.
#ifdef SUPPLIED
#include <mutex>
#endif

__global__ void halve(float* values) { values[threadIdx.x] = std::sqrt(values[threadIdx.x]) / 2; }

int apply(int value) {
  const std::function<int(int)> twice = [](int x) { return 2 * x; };
  return twice(*std::make_shared<int>(std::get<0>(std::make_tuple(value))));
}
