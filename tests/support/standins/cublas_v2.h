#pragma once

#include "cuda_runtime.h"

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };
enum cublasOperation_t { CUBLAS_OP_N };
using cublasHandle_t = int*;

extern "C" cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value);
STANDIN_SUCCEEDS(cublasStatus_t, cublasCreate)
STANDIN_SUCCEEDS(cublasStatus_t, cublasDestroy)

inline cublasStatus_t cublasSgemm(cublasHandle_t, int, int, int side, int, int, const float*,
                                  const float* a, int, const float* b, int, const float*, float* c,
                                  int) {
  for (int i = 0; i < side * side; ++i) {
    c[i] = 0;
    for (int k = 0; k < side; ++k) c[i] += a[k * side + i % side] * b[i / side * side + k];
  }
  return CUBLAS_STATUS_SUCCESS;
}
