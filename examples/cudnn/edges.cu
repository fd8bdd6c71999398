// Draws a disc with a kernel, and finds its edge with a cuDNN convolution.

#include <cuda_runtime.h>
#include <cudnn.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int side = 20;

__global__ void draw_disc(float* image) {
  const int x = static_cast<int>(threadIdx.x) - side / 2;
  const int y = static_cast<int>(threadIdx.y) - side / 2;
  image[threadIdx.y * side + threadIdx.x] = x * x + y * y < 50 ? 1 : 0;
}

void fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::exit(1);
}
void check(cudaError_t code) {
  if (code != cudaSuccess) fail(cudaGetErrorString(code));
}
void check(cudnnStatus_t code) {
  if (code != CUDNN_STATUS_SUCCESS) fail(cudnnGetErrorString(code));
}

void convolve(const float* image, const float* weights, float* result) {
  cudnnHandle_t cudnn;
  cudnnTensorDescriptor_t shape;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  check(cudnnCreate(&cudnn));
  check(cudnnCreateTensorDescriptor(&shape));
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&convolution));
  check(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, side, side));
  check(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 3, 3));
  check(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  const float one = 1;
  const float zero = 0;
  check(cudnnConvolutionForward(cudnn, &one, shape, image, filter, weights, convolution,
                                CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, nullptr, 0, &zero, shape,
                                result));
  check(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  std::printf("Built with CUDA %d.%d and cuDNN %d.%d; the cuDNN library says %zu.\n",
              CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, CUDNN_MAJOR, CUDNN_MINOR,
              cudnnGetVersion());
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("There is no GPU here, so the convolution was not run.");
    return 0;
  }

  float* memory = nullptr;
  check(cudaMallocManaged(&memory, (2 * side * side + 9) * sizeof(float)));
  float* image = memory;
  float* edges = image + side * side;
  float* weights = edges + side * side;
  for (int i = 0; i < 9; ++i) weights[i] = i == 4 ? 8 : -1;
  draw_disc<<<1, dim3(side, side)>>>(image);
  check(cudaGetLastError());
  convolve(image, weights, edges);
  for (int i = 0; i < side * side; ++i)
    std::printf("%s%s", edges[i] > 0.5F ? "##" : "  ", i % side == side - 1 ? "\n" : "");
}
