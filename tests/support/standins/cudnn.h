#pragma once

#include "cuda_runtime.h"
#include "cudnn_version.h"

enum cudnnStatus_t { CUDNN_STATUS_SUCCESS };
enum cudnnConvolutionFwdAlgo_t { CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM };
enum { CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, CUDNN_CROSS_CORRELATION };
using cudnnHandle_t = int*;
using cudnnTensorDescriptor_t = int*;
using cudnnFilterDescriptor_t = int*;
using cudnnConvolutionDescriptor_t = int*;

extern "C" size_t cudnnGetVersion();
inline const char* cudnnGetErrorString(cudnnStatus_t) { return "a cuDNN error"; }
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnCreate)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnDestroy)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnCreateTensorDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnCreateFilterDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnCreateConvolutionDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnSetTensor4dDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnSetFilter4dDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnSetConvolution2dDescriptor)
STANDIN_SUCCEEDS(cudnnStatus_t, cudnnGetConvolutionForwardWorkspaceSize)

// A 3 by 3 filter over a 16 by 16 image.
inline cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t, const float*, int*, const float* image,
                                             int*, const float* filter, int*, int, void*, size_t,
                                             const float*, int*, float* out) {
  for (int i = 0; i < 14 * 14; ++i) {
    out[i] = 0;
    for (int k = 0; k < 9; ++k) out[i] += image[(i / 14 + k / 3) * 16 + i % 14 + k % 3] * filter[k];
  }
  return CUDNN_STATUS_SUCCESS;
}
