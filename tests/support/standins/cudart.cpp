// The stand-in runtime. STANDIN_GPUS gives it GPUs; STANDIN_KERNEL=nocode or silent spoils a
// launch.
#include <cstdlib>
#include <cstring>

#include "cuda_runtime.h"

dim3 blockIdx, blockDim, threadIdx;

namespace {

bool kernel_is(const char* fault) {
  const char* asked = std::getenv("STANDIN_KERNEL");
  return asked != nullptr && std::strcmp(asked, fault) == 0;
}

}  // namespace

const char* cudaGetErrorString(cudaError_t code) {
  return code == 209 ? "no kernel image is available for execution on the device" : "no driver";
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* gpus = std::getenv("STANDIN_GPUS");
  *count = gpus == nullptr ? 0 : std::strchr(gpus, ',') == nullptr ? 1 : 2;
  return *count == 0 ? cudaError_t(35) : cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return cudaGetDeviceCount(&device); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"Stand-in GPU", 9, 0, 1, size_t{1} << 30};
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** data, size_t bytes) {
  *data = std::calloc(bytes, 1);
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t /*shared*/, void* /*stream*/) {
  if (kernel_is("nocode")) return cudaError_t(209);
  auto* function = reinterpret_cast<void (*)(float*, float*, int)>(const_cast<void*>(kernel));
  blockDim = block;
  for (unsigned i = 0; i < grid.x * block.x && !kernel_is("silent"); ++i) {
    blockIdx.x = i / block.x;
    threadIdx.x = i % block.x;
    function(*static_cast<float**>(arguments[0]), *static_cast<float**>(arguments[1]),
             *static_cast<int*>(arguments[2]));
  }
  return cudaSuccess;
}
