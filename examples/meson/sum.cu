#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <cstdio>

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::printf("Built with CUDA %d; there is no GPU here to run on.\n", CUDART_VERSION);
    return 0;
  }
  thrust::device_vector<int> numbers(100);
  thrust::sequence(numbers.begin(), numbers.end(), 1);
  std::printf("1 + ... + 100 = %d\n", thrust::reduce(numbers.begin(), numbers.end()));
}
