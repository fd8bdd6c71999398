cmake_minimum_required(VERSION 3.24)

# In your own project: find_package(CudaProvision), FetchContent, or the path of a vendored copy.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(CudaProvision)
cuda_provision(VERSION 11.8 CUDNN 8.9)

project(edges LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(edges edges.cu)
target_link_libraries(edges PRIVATE CUDA::cudart CUDNN::cudnn)

install(TARGETS edges)
cuda_provision_install_runtime(TARGETS edges)

enable_testing()
cuda_provision_add_smoke_test()
