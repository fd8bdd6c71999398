include(CMakeFindDependencyMacro)
# The library works only with the major versions that it was built with.
find_dependency(CUDAToolkit 11 EXACT)

# FindCUDNN.cmake is installed beside this file.
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_dependency(CUDNN 8 EXACT)
list(POP_FRONT CMAKE_MODULE_PATH)

include("${CMAKE_CURRENT_LIST_DIR}/versions-targets.cmake")
