# The body of toolchains/cuda.cmake. CMake reads that file several times, and again in every
# try_compile.
macro(_cuda_provision_from_toolchain)
  if(DEFINED ENV{_CUDA_PROVISION_PROBING})
    _cuda_provision_include_chained_toolchain()
  else()
    _cuda_provision_pin_from_variables()
    _cuda_provision_read_toolchain_file()
    _cuda_provision_start() # first, as vcpkg's file builds its ports
    _cuda_provision_include_chained_toolchain()
    _cuda_provision_apply()
  endif()
endmacro()

# Does what cuda_provision() does, with the CUDA_PROVISION_<ARGUMENT> variables as its arguments.
function(_cuda_provision_pin_from_variables)
  _cuda_provision_get(FOLDER)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(FOLDER AND (in_try_compile OR NOT CUDA_PROVISION_CUDA))
    return()
  elseif(DEFINED ENV{_CUDA_PROVISION_FOLDER} AND (in_try_compile OR NOT CUDA_PROVISION_CUDA))
    _cuda_provision_set(FOLDER "$ENV{_CUDA_PROVISION_FOLDER}")
    return()
  elseif(NOT CUDA_PROVISION_CUDA)
    _cuda_provision_fail(
      "the toolchain file was given no CUDA version"
      "CUDA_PROVISION_CUDA is not set"
      "add one, as in -DCUDA_PROVISION_CUDA=12.9"
    )
  endif()
  set(arguments VERSION "${CUDA_PROVISION_CUDA}")
  foreach(
    keyword
    IN
    ITEMS CUDNN COMPONENTS ARCHITECTURES HOST_COMPILER ARCHIVES PLATFORM PREFIX LOCK_FILE
  )
    set(value "${CUDA_PROVISION_${keyword}}")
    if(NOT value STREQUAL "")
      list(APPEND arguments ${keyword} ${value})
    endif()
  endforeach()
  _cuda_provision_set(IN_TOOLCHAIN ON)
  _cuda_provision_handle_request(${arguments})
  _cuda_provision_get(FOLDER)
  set(ENV{_CUDA_PROVISION_FOLDER} "${FOLDER}")
endfunction()
