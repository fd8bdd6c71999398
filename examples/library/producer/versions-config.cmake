include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)

# FindCUDNN.cmake is installed beside this file.
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_dependency(CUDNN 8)
list(POP_FRONT CMAKE_MODULE_PATH)

include("${CMAKE_CURRENT_LIST_DIR}/versions-targets.cmake")
