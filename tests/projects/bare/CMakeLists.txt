# The README's lines, for a machine that has no driver and no library's headers.
cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(bare LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu kernel.cu)
target_link_libraries(app PRIVATE CUDA::cudart)
if(CUDA_PROVISION_CUDNN_VERSION)
  target_compile_definitions(app PRIVATE WITH_CUDNN)
  target_link_libraries(app PRIVATE CUDNN::cudnn)
endif()
