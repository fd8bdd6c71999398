# scikit-build-core searches Python packages, and the module is in share/ of the environment.
# How far above this folder that is depends on how pip installed it.
set(_cuda_provision_above "${CMAKE_CURRENT_LIST_DIR}")
while(NOT EXISTS "${_cuda_provision_above}/share/CudaProvision/VERSION")
  cmake_path(HAS_RELATIVE_PART _cuda_provision_above _cuda_provision_has_parent)
  if(NOT _cuda_provision_has_parent)
    message(
      FATAL_ERROR
      "There is no share/CudaProvision above ${CMAKE_CURRENT_LIST_DIR}: install cuda-provision again"
    )
  endif()
  cmake_path(GET _cuda_provision_above PARENT_PATH _cuda_provision_above)
endwhile()
include("${_cuda_provision_above}/share/CudaProvision/cmake/CudaProvisionConfig.cmake")
unset(_cuda_provision_above)
unset(_cuda_provision_has_parent)
