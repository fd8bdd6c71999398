# The call comes between the languages, and C++ and CUDA meet in one program that uses the
# system's zlib, threads and C++ library.
cmake_minimum_required(VERSION 3.24)
project(mixed LANGUAGES CXX)
include(CudaProvision)
cuda_provision(${PIN})
include(CheckLanguage)
check_language(CUDA)
enable_language(CUDA)

find_package(CUDAToolkit REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
add_library(system INTERFACE)
target_link_libraries(system INTERFACE Threads::Threads ZLIB::ZLIB)
# Finders name these folders for the system's libraries.
target_include_directories(system SYSTEM INTERFACE /usr/include "/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}")

add_library(kernels STATIC kernel.cu checksum.cu)
target_link_libraries(kernels PUBLIC CUDA::cudart PRIVATE system)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
if(CUDA_PROVISION_CUDNN_VERSION)
  target_compile_definitions(kernels PUBLIC WITH_CUDNN WITH_CUBLAS)
  target_link_libraries(kernels PUBLIC CUDNN::cudnn CUDA::cublas)
endif()

# With no runtime named, CMake links the static one by itself.
add_executable(implicit main.cpp kernel.cu checksum.cu)
target_include_directories(implicit PRIVATE "${CUDA_PROVISION_ROOT}/include")
target_link_libraries(implicit PRIVATE system)
