cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(cxx_only LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
add_executable(app host.cpp)
target_link_libraries(app PRIVATE CUDA::cudart CUDA::cuda_driver)
