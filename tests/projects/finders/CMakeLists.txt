# Every way of looking for CUDA writes down what it found.
cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(finders LANGUAGES C CXX)

function(note)
  foreach(name IN LISTS ARGV)
    file(APPEND "${CMAKE_BINARY_DIR}/found" "${name}=${${name}}\n")
  endforeach()
endfunction()

include(CheckLanguage)
check_language(CUDA)
find_program(NVCC_PROGRAM nvcc)
find_package(CUDAToolkit REQUIRED)
note(CMAKE_CUDA_COMPILER NVCC_PROGRAM CUDAToolkit_BIN_DIR CUDA_cudart_LIBRARY CUDA_cublas_LIBRARY)

find_package(CUDA REQUIRED)
note(CUDA_NVCC_EXECUTABLE CUDA_CUDART_LIBRARY CUDA_TOOLKIT_INCLUDE)

if(EXISTS "${CUDA_PROVISION_ROOT}/lib64/cmake/cub")
  find_package(CUB REQUIRED CONFIG)
  note(CUB_DIR)
endif()

find_library(PLAIN_CUDNN cudnn)
find_path(PLAIN_CUDNN_HEADERS cudnn.h)
find_library(HINTED_CUDNN cudnn HINTS ${CUDNN_ROOT} ${CUDNN_ROOT_DIR} PATH_SUFFIXES lib64 NO_DEFAULT_PATH)
find_library(ENVIRONMENTS_CUDNN cudnn HINTS ENV CUDNN_HOME ENV CUDNN_PATH PATH_SUFFIXES lib NO_DEFAULT_PATH)
note(PLAIN_CUDNN PLAIN_CUDNN_HEADERS HINTED_CUDNN ENVIRONMENTS_CUDNN)

enable_language(CUDA)
try_compile(built "${CMAKE_BINARY_DIR}/whole" "${PROJECT_SOURCE_DIR}/whole" whole)
file(READ "${CMAKE_BINARY_DIR}/whole/compiler" WHOLE_PROJECTS_NVCC)
note(WHOLE_PROJECTS_NVCC)

cuda_add_executable(app main.cu kernel.cu)
