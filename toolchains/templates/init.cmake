# In CMakeLists.txt:

find_package(CudaProvision REQUIRED)
include(CudaProvision)
cuda_provision(@ARGUMENTS@)
project(app LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu)
target_link_libraries(app PRIVATE CUDA::cudart@PRODUCTS@)
