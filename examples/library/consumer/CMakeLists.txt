# Imports the library of ../producer. Name its installed folder in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.24)

option(PINNED "Provision the toolkit, rather than find the machine's" OFF)
if(PINNED)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../../cmake")
  include(CudaProvision)
  cuda_provision(VERSION 11.8 CUDNN 8.9)
endif()
project(consumer LANGUAGES CXX)

find_package(versions REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE versions::versions)
