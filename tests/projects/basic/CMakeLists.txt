cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(basic LANGUAGES CXX CUDA)

message(STATUS "results: ${CUDA_PROVISION_VERSION} [${CUDA_PROVISION_CUDNN_VERSION}] ${CUDA_PROVISION_SMOKE_RESULT}")
option(USERS_OPTION "Must outlive a change of toolkit" OFF)

find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu kernel.cu)
target_link_libraries(app PRIVATE CUDA::cudart CUDA::cuda_driver)
# The program must start without a driver, and not every compiler drops an unused library.
target_link_options(app PRIVATE LINKER:--as-needed)
if(CUDA_PROVISION_CUDNN_VERSION)
  target_compile_definitions(app PRIVATE WITH_CUDNN)
  target_link_libraries(app PRIVATE CUDNN::cudnn)
endif()

enable_testing()
cuda_provision_add_smoke_test()
