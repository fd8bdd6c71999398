# A library that links to cuDNN, and that other projects can import. See ../consumer.
cmake_minimum_required(VERSION 3.24)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../../cmake")
include(CudaProvision)
cuda_provision(VERSION 11.8 CUDNN 8.9)
project(versions LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
add_library(versions versions.cpp)
target_sources(versions PUBLIC FILE_SET HEADERS FILES versions.hpp)
target_include_directories(versions PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(versions PUBLIC CUDA::cudart CUDNN::cudnn)

install(TARGETS versions EXPORT versions-targets FILE_SET HEADERS)
install(EXPORT versions-targets NAMESPACE versions:: DESTINATION lib/cmake/versions)
install(FILES versions-config.cmake DESTINATION lib/cmake/versions)
cuda_provision_install_finders(DESTINATION lib/cmake/versions)
