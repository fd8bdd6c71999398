# One project, three CUDA versions, one lock. CMakePresets.json names the versions.
cmake_minimum_required(VERSION 3.24)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(CudaProvision)
set(APP_CUDA 12.9 CACHE STRING "The CUDA version to build with")
cuda_provision(VERSION ${APP_CUDA})

project(matrix LANGUAGES CXX CUDA)
add_executable(version version.cu)

enable_testing()
add_test(NAME version COMMAND version)
set_tests_properties(version PROPERTIES PASS_REGULAR_EXPRESSION "nvcc ${APP_CUDA}")
cuda_provision_add_smoke_test()
