cmake_minimum_required(VERSION 3.24)
project(subdirectory LANGUAGES CXX)
add_executable(app host.cpp)
add_subdirectory(gpu)

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
target_link_libraries(app PRIVATE kernels CUDA::cudart)
