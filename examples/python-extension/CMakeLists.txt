cmake_minimum_required(VERSION 3.24)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(CudaProvision)
cuda_provision(VERSION 12.9)

project(gpu_info LANGUAGES CXX CUDA)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

Python_add_library(_native MODULE WITH_SOABI native.cu)
set_target_properties(_native PROPERTIES CUDA_RUNTIME_LIBRARY Shared)

# The wheel carries the runtime beside the module, which finds it by a relative path.
install(TARGETS _native DESTINATION gpu_info)
cuda_provision_install_runtime(TARGETS _native FROM gpu_info DESTINATION gpu_info/lib)
