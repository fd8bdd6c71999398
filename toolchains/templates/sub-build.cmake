# The toolchain file of a CMake build that a pinned build starts. It follows that build's pin.
if(DEFINED ENV{_CUDA_PROVISION_PARENT})
  set(_CUDA_PROVISION_PARENT "$ENV{_CUDA_PROVISION_PARENT}" CACHE INTERNAL "")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES _CUDA_PROVISION_PARENT)
# One that is told of a target of its own is not for this pin's platform.
if(NOT DEFINED CACHE{CMAKE_SYSTEM_NAME} AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/../${_CUDA_PROVISION_PARENT}/toolchain.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/../${_CUDA_PROVISION_PARENT}/toolchain.cmake")
endif()
