cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(dependency LANGUAGES CUDA)

find_package(CUDAToolkit REQUIRED)
add_library(kernels SHARED ../kernel.cu)
target_link_libraries(kernels PUBLIC CUDA::cudart)
