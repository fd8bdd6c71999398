# Gives a project exactly the CUDA and cuDNN that it names. docs/cmake.md is the reference.
#
#   cuda_provision()                   the pin
#   cuda_provision_install_runtime()   installs the libraries that programs need
#   cuda_provision_install_finders()   installs the finders that a library's users need
#   cuda_provision_add_smoke_test()    adds a CTest test of the toolkit

if(CMAKE_VERSION VERSION_LESS 3.24)
  message(FATAL_ERROR "cuda-provision needs CMake 3.24 or newer, and this is ${CMAKE_VERSION}")
endif()
if(COMMAND cuda_provision)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.24)
include("${CMAKE_CURRENT_LIST_DIR}/../toolchains/pin/state.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../toolchains/pin/compiler.cmake")
foreach(
  _cuda_provision_part
  IN
  ITEMS
    settings
    find_helper
    target
    second_call
    auto
    run_helper
    arguments
    provision
    from_toolchain
    install_runtime
    install_finders
    smoke_test
)
  include("${CMAKE_CURRENT_LIST_DIR}/CudaProvision/${_cuda_provision_part}.cmake")
endforeach()
unset(_cuda_provision_part)
cmake_policy(POP)
