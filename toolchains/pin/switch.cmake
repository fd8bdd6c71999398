# Lets a build folder change its toolkit. CMake would keep using the old one, or wipe the whole
# cache when told of a new compiler. So this removes only the entries that describe the old toolkit.
function(_cuda_provision_forget_other_toolkit)
  _cuda_provision_get(
    FOLDER
    NVCC
    CUDA_COMPILER
    ROOT_VARIABLES
    CLEARED_VARIABLES
  )
  set(old_nvcc "$CACHE{CMAKE_CUDA_COMPILER}")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(
    "CUDA" IN_LIST languages
    OR
      (
        "$CACHE{_CUDA_PROVISION_FOLDER}" STREQUAL FOLDER
        AND (old_nvcc STREQUAL NVCC OR NOT CUDA_COMPILER STREQUAL NVCC)
      )
  )
    return()
  endif()

  set(old_root "$CACHE{CUDA_PROVISION_ROOT}")
  set(learnt "^(CUDA_.*_(LIBRARY|EXECUTABLE|INTERNAL|INCLUDE|ROOT_DIR)|CUDA_(VERSION|CUDART.*|HOST_COMPILER)")
  string(JOIN ".*|" of_products ${ROOT_VARIABLES} ${CLEARED_VARIABLES})
  string(APPEND learnt "|_?CUDAToolkit_.*|${of_products}.*")
  string(APPEND learnt "|CMAKE_CUDA_COMPILER(_AR|_RANLIB)?)$")
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    if(
      name MATCHES "^_?CUDA_PROVISION_"
      OR name STREQUAL "CMAKE_TOOLCHAIN_FILE"
      OR
        NOT (type MATCHES "^(FILEPATH|PATH|INTERNAL)$" OR name MATCHES "^(CMAKE_CUDA_COMPILER|CUDA_VERSION)$")
    )
      continue()
    endif()
    string(FIND "$CACHE{${name}}/" "${old_root}/" at)
    set(is_a_toolkits OFF)
    if(name MATCHES "^(CCCL|CUB|Thrust|libcudacxx)_DIR$" AND old_nvcc)
      _cuda_provision_is_other_toolkit("$CACHE{${name}}/../../../include" is_a_toolkits)
    endif()
    if(
      is_a_toolkits
      OR name MATCHES "${learnt}"
      OR (old_root AND NOT old_root STREQUAL "/usr" AND at GREATER -1)
    )
      unset("${name}" CACHE)
    endif()
  endforeach()
  unset(_CUDA_NVCC_EXECUTABLE CACHE)
  file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  set(_CUDA_PROVISION_FOLDER "${FOLDER}" CACHE INTERNAL "")
endfunction()
