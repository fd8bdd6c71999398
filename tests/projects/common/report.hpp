#pragma once

#include <cuda_runtime.h>
#ifdef WITH_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

#include <stdio.h>
#include <string.h>

// Prints which headers this was built with, and every file that it has loaded.
inline void report() {
  int value = 0;
  cudaRuntimeGetVersion(&value);
  printf("headers %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
#ifdef WITH_CUBLAS
  cublasGetProperty(MAJOR_VERSION, &value);
#endif
#ifdef WITH_CUDNN
  printf("cudnn %d.%d, library %zu\n", CUDNN_MAJOR, CUDNN_MINOR, cudnnGetVersion());
#endif
  char line[4096];
  FILE* maps = fopen("/proc/self/maps", "r");
  while (maps != nullptr && fgets(line, sizeof line, maps) != nullptr) {
    if (const char* path = strchr(line, '/')) fputs(path, stdout);
  }
}
