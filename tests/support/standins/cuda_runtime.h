// Stand-ins for the few CUDA, cuBLAS and cuDNN calls that the smoke test and the test projects
// make. Kernels run on the CPU.
#pragma once

#include <stddef.h>

#include "crt/host_config.h"
#include "cuda_runtime_api.h"

#define __global__
#define __device__

#ifdef __CUDACC_VER_MAJOR__
// A fat binary with one cubin, whose ELF header tells which CUDA compiled it.
#define STANDIN_TEXT(number) #number
#define STANDIN_FATBIN(major, minor)                                                \
  __asm__(                                                                          \
      ".pushsection .nv_fatbin, \"a\"; .long 0xBA55ED50, 0x100001; .quad 128;"      \
      ".long 2, 64; .quad 64; .zero 48; .ascii \"\\177ELF\"; .zero 14; .short 190;" \
      ".long 10 * " STANDIN_TEXT(major) " + " STANDIN_TEXT(minor) "; .zero 40; .popsection")
STANDIN_FATBIN(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
#endif

struct dim3 {
  explicit dim3(unsigned count = 1) : x(count) {}
  unsigned x;
};
extern dim3 blockIdx, blockDim, threadIdx;

enum cudaError_t { cudaSuccess = 0, cudaErrorLast = 999 };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum libraryPropertyType { MAJOR_VERSION, MINOR_VERSION };
using cudaEvent_t = int*;
struct cudaDeviceProp {
  char name[32];
  int major, minor, multiProcessorCount;
  size_t totalGlobalMem;
};

extern "C" {
const char* cudaGetErrorString(cudaError_t code);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaMallocHost(void** data, size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, void* stream);
}

template <typename Value>
cudaError_t cudaMalloc(Value** data, size_t bytes) {
  return cudaMallocHost(reinterpret_cast<void**>(data), bytes);
}
inline cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   void* /*stream*/) {
  return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t /*start*/,
                                        cudaEvent_t /*stop*/) {
  *milliseconds = 10;
  return cudaSuccess;
}
#define STANDIN_SUCCEEDS(status, name) \
  template <typename... Arguments>     \
  status name(Arguments...) {          \
    return status();                   \
  }
STANDIN_SUCCEEDS(cudaError_t, cudaDeviceSynchronize)
STANDIN_SUCCEEDS(cudaError_t, cudaEventCreate)
STANDIN_SUCCEEDS(cudaError_t, cudaEventRecord)
STANDIN_SUCCEEDS(cudaError_t, cudaEventSynchronize)
