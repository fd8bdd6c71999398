# For Meson: cmake -DSOURCES=<list> -P <this file> finds or builds the helper, and prints its path last.
cmake_minimum_required(VERSION 3.24)
include("${CMAKE_CURRENT_LIST_DIR}/../CudaProvision.cmake")
_cuda_provision_find_helper("${SOURCES}" helper)
message(STATUS "helper=${helper}")
