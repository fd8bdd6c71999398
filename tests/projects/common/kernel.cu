#include <cuda_runtime.h>

__global__ void twice(const float* in, float* out, int count) {
  const int i = static_cast<int>(threadIdx.x);
  if (i < count) out[i] = 2 * in[i];
}

// Zero where there is no GPU.
float twice_on_gpu(float value) {
  float* cell = nullptr;
  int count = 1;
  if (cudaSetDevice(0) != cudaSuccess || cudaMalloc(&cell, sizeof value) != cudaSuccess) return 0;
  cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice);
  void* arguments[] = {&cell, &cell, &count};
  cudaLaunchKernel(reinterpret_cast<void*>(twice), dim3(1), dim3(1), arguments, 0, nullptr);
  cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
