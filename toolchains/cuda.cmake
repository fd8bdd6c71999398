# Pins a project that has never heard of cuda-provision:
#
#   cmake --toolchain <this file> -DCUDA_PROVISION_CUDA=12.9 -DCUDA_PROVISION_CUDNN=9 \
#         -DCUDA_PROVISION_COMPONENTS=cublas -B build
#
# Each other argument of cuda_provision() has a variable CUDA_PROVISION_<ARGUMENT> too.
# CUDA_PROVISION_CHAIN_TOOLCHAIN names a toolchain file to use as well, such as vcpkg's or Conan's.

include("${CMAKE_CURRENT_LIST_DIR}/../cmake/CudaProvision.cmake")
_cuda_provision_from_toolchain()
