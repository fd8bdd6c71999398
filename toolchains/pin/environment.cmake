# Keeps other toolkits out of this configure's environment, which try_compile and every program
# that configure runs inherit. The user's shell is not touched.

# Sets `result` to whether the folder holds headers or libraries of another toolkit than the pin.
function(_cuda_provision_is_other_toolkit folder result)
  _cuda_provision_get(ROOT TOOLKIT_MARKERS)
  set(${result} OFF PARENT_SCOPE)
  if(folder MATCHES "/stubs/?$")
    list(APPEND TOOLKIT_MARKERS libcuda.so)
  endif()
  foreach(marker IN LISTS TOOLKIT_MARKERS)
    if(EXISTS "${folder}/${marker}")
      file(REAL_PATH "${folder}" real)
      file(REAL_PATH "${ROOT}" real_root)
      cmake_path(IS_PREFIX real_root "${real}" ours)
      if(NOT ours)
        set(${result} ON PARENT_SCOPE)
      endif()
      return()
    endif()
  endforeach()
endfunction()

# Records the folders of other toolkits, which the find commands should skip. A prefix that also
# holds other things, such as /usr or a conda environment, cannot be skipped; audit.cmake covers
# those.
function(_cuda_provision_find_other_toolkits)
  _cuda_provision_get(ROOT)
  file(GLOB roots /usr/local/cuda* /opt/cuda*)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST from_environment)
  list(
    APPEND roots
    ${from_environment}
    ${CMAKE_PREFIX_PATH}
    $ENV{CUDA_HOME}
    $ENV{CUDA_PATH}
    $ENV{CUDAToolkit_ROOT}
  )
  list(REMOVE_DUPLICATES roots)
  set(folders "")
  foreach(root IN LISTS roots)
    _cuda_provision_is_other_toolkit("${root}/include" other)
    if(other AND IS_DIRECTORY "${root}/nvvm" AND NOT EXISTS "${root}/conda-meta")
      _cuda_provision_glob_literal("${root}" pattern)
      file(GLOB targets "${pattern}/targets/*/lib" "${pattern}/targets/*/include")
      list(
        APPEND folders
        "${root}"
        "${root}/bin"
        "${root}/include"
        "${root}/lib"
        "${root}/lib64"
        ${targets}
      )
    endif()
  endforeach()
  _cuda_provision_set(OTHER_TOOLKITS "${folders}")
  _cuda_provision_ignore_in_all_folders("${folders}")
endfunction()

# A normal variable reaches only the caller's directory and its subdirectories. For the others this
# uses a cache entry, which is removed when configure ends.
function(_cuda_provision_ignore_in_all_folders folders)
  set(mark "Other toolkits, from cuda-provision")
  get_property(help CACHE CMAKE_SYSTEM_IGNORE_PATH PROPERTY HELPSTRING)
  if("${help}" STREQUAL mark)
    unset(CMAKE_SYSTEM_IGNORE_PATH CACHE)
  endif()
  if(folders AND NOT DEFINED CACHE{CMAKE_SYSTEM_IGNORE_PATH})
    set(CMAKE_SYSTEM_IGNORE_PATH "${folders}" CACHE INTERNAL "${mark}")
  endif()
endfunction()

# Applies the environment changes that the guard computes for a configure.
function(_cuda_provision_clean_environment)
  _cuda_provision_find_other_toolkits()
  _cuda_provision_guard(guard)
  execute_process(COMMAND "${guard}" environment OUTPUT_VARIABLE code RESULT_VARIABLE status ENCODING UTF-8)
  if(NOT status EQUAL 0)
    _cuda_provision_fail("cannot run ${guard}" "${status}" "run `cuda-provision install` on this machine")
  endif()
  cmake_language(EVAL CODE "${code}")
endfunction()
