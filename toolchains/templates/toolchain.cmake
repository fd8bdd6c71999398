# @TITLE@, written by cuda-provision. Use it with: cmake --toolchain <this file>
# To use another toolchain file as well, name that one in CUDA_PROVISION_CHAIN_TOOLCHAIN.

cmake_policy(PUSH)
cmake_policy(VERSION 3.24)
include("${CMAKE_CURRENT_LIST_DIR}/share/cuda-provision/apply.cmake")

function(_cuda_provision_describe)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH prefixes)
  _cuda_provision_set(
    FOLDER "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    ROOT @ROOT@
    INCLUDE @INCLUDE@
    LIBRARIES @LIBRARIES@
    RUNTIME @RUNTIME@
    RUNTIME_FILES @RUNTIME_FILES@
    RUNTIME_NAMES @RUNTIME_NAMES@
    NVCC @NVCC@
    CUDA_COMPILER @CUDA_COMPILER@
    CLANGD_FOLDER @CLANGD_FOLDER@
    HOST_COMPILER @HOST_COMPILER@
    HOST_COMPILER_VERSION @HOST_COMPILER_VERSION@
    MSVC_INSTANCE @MSVC_INSTANCE@
    MSVC_PLATFORM @MSVC_PLATFORM@
    MSVC_TOOLSET @MSVC_TOOLSET@
    VERSION @VERSION@
    TITLE @QUOTED_TITLE@
    PROVIDED @PROVIDED@
    TOOLKIT_MARKERS @TOOLKIT_MARKERS@
@PRODUCT_PROPERTIES@    PROCESSOR_SPELLINGS @PROCESSOR_SPELLINGS@
    ARCHITECTURES @ARCHITECTURES@
    DEFAULT_ARCHITECTURES @DEFAULT_ARCHITECTURES@
    SYSTEM @SYSTEM@
    PROCESSOR @PROCESSOR@
    TRIPLET @TRIPLET@
    CROSS @CROSS@)
@COMPONENTS@endfunction()
cmake_policy(POP)

_cuda_provision_describe()
if(NOT _cuda_provision_module_applies)
  _cuda_provision_start()  # first, as vcpkg's file builds its ports
  _cuda_provision_include_chained_toolchain()
  _cuda_provision_apply()
endif()
