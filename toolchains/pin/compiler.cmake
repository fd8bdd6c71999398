# Handles a CUDA compiler that the user names: Clang is accepted, and another toolkit's nvcc is
# refused. The module includes this file too.

# Sets `result` to the CUDA compiler that the user named. It is empty for the pin's nvcc.
function(_cuda_provision_named_cuda_compiler result)
  set(named "${CMAKE_CUDA_COMPILER}")
  get_property(help CACHE CMAKE_CUDA_COMPILER PROPERTY HELPSTRING)
  set(is_cached OFF)
  if(named STREQUAL "$CACHE{CMAKE_CUDA_COMPILER}")
    set(is_cached ON)
  endif()
  if(NOT named)
    # Read CUDACXX as CMake does. An nvcc there is a setting of the machine, and the pin overrides
    # it.
    separate_arguments(named NATIVE_COMMAND "$ENV{CUDACXX}")
    list(FILTER named EXCLUDE REGEX "^-|(^|/)(s?ccache|distcc)$")
    if(named MATCHES "nvcc")
      set(named "")
    endif()
  endif()
  list(SUBLIST named 0 1 named)
  get_filename_component(folder "${named}" DIRECTORY)
  _cuda_provision_get(NVCC IN_TOOLCHAIN)
  if(NOT named MATCHES "(^|/)nvcc(\\.exe)?$")
  elseif(
    NOT folder
    OR named STREQUAL NVCC
    OR EXISTS "${folder}/../provision.json"
    OR (is_cached AND NOT "${help}" MATCHES "command line")
  )
    set(named "") # the pin's, an earlier pin's, or what CMake had found by itself
  elseif(NOT is_cached AND (IN_TOOLCHAIN OR CMAKE_CURRENT_LIST_FILE MATCHES "/toolchain[.]cmake$"))
    message(STATUS "cuda-provision: the pin takes the place of the project's ${named}")
    set(named "")
  endif()
  set(${result} "${named}" PARENT_SCOPE)
endfunction()

# Removes a refused -DCMAKE_CUDA_COMPILER from the cache, so that the next configure can succeed.
function(_cuda_provision_forget_named_cuda_compiler)
  get_property(help CACHE CMAKE_CUDA_COMPILER PROPERTY HELPSTRING)
  if("${help}" MATCHES "command line")
    message(
      NOTICE
      "cuda-provision: CMAKE_CUDA_COMPILER is taken out of the cache. Unless you name it again, the next configure uses the pin's nvcc."
    )
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
endfunction()

# A prefix's toolchain file is for one CUDA compiler, so fail if the user names another.
function(_cuda_provision_check_named_cuda_compiler)
  _cuda_provision_get(CUDA_COMPILER NVCC HELPER)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(HELPER OR in_try_compile)
    return() # the helper has judged it
  endif()
  get_property(help CACHE CMAKE_CUDA_COMPILER PROPERTY HELPSTRING)
  _cuda_provision_named_cuda_compiler(named)
  if(NOT named OR "${help}" STREQUAL "Pinned by cuda-provision")
    return()
  endif()
  find_program(program NAMES "${named}" NO_CACHE)
  get_filename_component(program "${program}" REALPATH)
  file(REAL_PATH "${CUDA_COMPILER}" ours)
  if(NOT program STREQUAL ours)
    _cuda_provision_forget_named_cuda_compiler()
    _cuda_provision_fail(
      "cannot use the CUDA compiler ${named}"
      "this toolchain file is for ${CUDA_COMPILER}"
      "leave out CMAKE_CUDA_COMPILER; for Clang, make a toolchain file with `cuda-provision install --cuda-compiler ${named}`"
    )
  endif()
endfunction()

# CMake would identify Clang with GPU architectures that a new CUDA has dropped, and with the
# headers in /usr/local. It would also link in the same step, which needs a program that not every
# Clang package has.
macro(_cuda_provision_help_to_identify_clang)
  _cuda_provision_get(
    ROOT
    INCLUDE
    NVCC
    CUDA_COMPILER
    ARCHITECTURES
  )
  if(NOT CUDA_COMPILER STREQUAL NVCC)
    string(REGEX MATCH "^[0-9]+" oldest "${ARCHITECTURES}")
    set(
      CMAKE_CUDA_COMPILER_ID_TEST_FLAGS_FIRST
      "--cuda-path=\"${ROOT}\" -isystem \"${INCLUDE}\" --cuda-gpu-arch=sm_${oldest} -c"
      PARENT_SCOPE
    )
  endif()
endmacro()
