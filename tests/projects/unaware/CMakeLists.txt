# Someone else's project, which has never heard of cuda-provision.
cmake_minimum_required(VERSION 3.18)
project(unaware LANGUAGES CXX CUDA)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() {}" COMPILES)
message(STATUS "chained: [${CHAINED}] ${COMPILES}")

find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu kernel.cu)
target_link_libraries(app PRIVATE CUDA::cudart)
if(TARGET CUDA::cublas)
  target_compile_definitions(app PRIVATE WITH_CUBLAS)
  target_link_libraries(app PRIVATE CUDA::cublas)
endif()
