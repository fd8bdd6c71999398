cmake_minimum_required(VERSION 3.24)

# Fetched into another project, this gives it the module, and no language or target.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${CMAKE_CURRENT_SOURCE_DIR}/cmake" PARENT_SCOPE)
  include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/CudaProvision.cmake")
  return()
endif()

file(STRINGS VERSION version)
project(
  cuda-provision
  VERSION ${version}
  LANGUAGES CXX
  DESCRIPTION "A pinned CUDA and cuDNN for a CMake or Meson project, with no root"
)

option(CUDA_PROVISION_TESTS "Build the tests" OFF)
option(CUDA_PROVISION_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(MINGW)
  enable_language(RC)
endif()

add_subdirectory(provider)
if(CUDA_PROVISION_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EXISTS "${PROJECT_SOURCE_DIR}/packaging") # a vendored copy needs none
  include(packaging/install.cmake)
endif()
