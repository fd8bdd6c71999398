# Finds the helper program, and builds it if there is none.

# Sets `result` to whether the program is a helper of this module's version. A positive answer is
# cached.
function(_cuda_provision_is_own_helper program version result)
  file(TIMESTAMP "${program}" time "%s")
  set(${result} ON PARENT_SCOPE)
  if(NOT "$CACHE{_CUDA_PROVISION_CHECKED_HELPER}" STREQUAL "${version} ${time} ${program}")
    execute_process(
      COMMAND "${program}" --version
      OUTPUT_VARIABLE said
      ERROR_QUIET
      OUTPUT_STRIP_TRAILING_WHITESPACE
    )
    if(said STREQUAL "cuda-provision ${version}")
      set(_CUDA_PROVISION_CHECKED_HELPER "${version} ${time} ${program}" CACHE INTERNAL "")
    else()
      set(${result} OFF PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Sets `result` to the helper: CUDA_PROVISION_EXECUTABLE, an installed one of this version, or one
# built into the store. `sources` is the project's SOURCES, which says whether that build may fetch
# a conda client.
function(_cuda_provision_find_helper sources result)
  get_filename_component(home "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  file(STRINGS "${home}/VERSION" version)

  _cuda_provision_setting(EXECUTABLE "" named)
  if(named)
    _cuda_provision_is_own_helper("${named}" ${version} fits)
    if(NOT fits)
      _cuda_provision_fail(
        "cannot use the helper ${named}"
        "it does not run, or is not version ${version}"
        "correct or unset CUDA_PROVISION_EXECUTABLE"
      )
    endif()
    set(${result} "${named}" PARENT_SCOPE)
    return()
  endif()

  # An installed module sits in share/CudaProvision, and its helper in bin.
  get_filename_component(beside "${home}/../../bin" ABSOLUTE)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  if(NOT EXISTS "${home}/provider")
    list(PREPEND folders "${beside}")
  endif()
  foreach(folder IN LISTS folders)
    foreach(program IN ITEMS "${folder}/cuda-provision" "${folder}/cuda-provision.exe")
      if(EXISTS "${program}" AND NOT IS_DIRECTORY "${program}")
        _cuda_provision_is_own_helper("${program}" ${version} fits)
        if(fits)
          set(${result} "${program}" PARENT_SCOPE)
          return()
        endif()
      endif()
    endforeach()
  endforeach()

  if(NOT EXISTS "${home}/provider")
    _cuda_provision_fail(
      "found no helper of version ${version}"
      "there is none in ${beside} or on PATH"
      "install cuda-provision again, or name the helper in CUDA_PROVISION_EXECUTABLE"
    )
  endif()
  _cuda_provision_setting(SOURCES "${sources}" sources)
  _cuda_provision_set(SOURCES "${sources}")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/build_helper.cmake")
  _cuda_provision_build_helper("${home}" program)
  set(${result} "${program}" PARENT_SCOPE)
endfunction()
