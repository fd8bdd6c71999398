# Stops a configure that has ended up using any part of another toolkit.

# Fails if the build's platform or compilers are not the ones that the pin was made for.
function(_cuda_provision_audit_platform)
  _cuda_provision_get(
    SYSTEM
    PROCESSOR
    PROCESSOR_SPELLINGS
    CUDA_COMPILER
    PROBED_COMPILER
  )
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  if(processor AND NOT (CMAKE_SYSTEM_NAME STREQUAL SYSTEM AND processor IN_LIST PROCESSOR_SPELLINGS))
    _cuda_provision_fail(
      "the toolkit is for another platform than the build"
      "it is for ${SYSTEM} on ${PROCESSOR}, and CMake builds for ${CMAKE_SYSTEM_NAME} on ${processor}"
      "name the target in PLATFORM, or in a toolchain file that is set before cuda_provision()"
    )
  endif()
  if(PROBED_COMPILER AND CMAKE_CXX_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER STREQUAL PROBED_COMPILER)
    _cuda_provision_fail(
      "the C++ compiler is not the one that the host compiler was chosen for"
      "the toolchain file gave ${PROBED_COMPILER}, and the project uses ${CMAKE_CXX_COMPILER}"
      "call cuda_provision() after project(... LANGUAGES CXX), then enable_language(CUDA)"
    )
  endif()
  if(CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_CUDA_COMPILER STREQUAL CUDA_COMPILER)
    _cuda_provision_fail(
      "the CUDA compiler is not the pinned one"
      "CMAKE_CUDA_COMPILER is ${CMAKE_CUDA_COMPILER}, and the pin is ${CUDA_COMPILER}"
      "do not set CMAKE_CUDA_COMPILER in the project after cuda_provision(); name a Clang before it, or with -D"
    )
  endif()
endfunction()

# Sets `result` to the unpinned component that has this library, or to nothing. The component is
# recorded for the error at the end of configure.
function(_cuda_provision_audit_library library cause result)
  get_property(advice GLOBAL PROPERTY _CUDA_PROVISION_ADVICE_${library})
  if(advice)
    _cuda_provision_fail("${cause}" "the pinned toolkit does not have it" "${advice}")
  endif()
  _cuda_provision_missing_component("${library}" component)
  if(component)
    _cuda_provision_note_missing(${component} "${cause}")
  endif()
  set(${result} "${component}" PARENT_SCOPE)
endfunction()

# Checks a path that `user`, a cache variable or a target, names.
function(_cuda_provision_audit_file user file)
  cmake_path(GET file FILENAME name)
  _cuda_provision_get(NAME_PATTERN)
  if(NOT name MATCHES "^(nvcc(\\.exe)?$|(lib)?(${NAME_PATTERN})[A-Za-z_]*\\.(so|a$|lib$))")
    return()
  endif()
  string(REGEX REPLACE "^lib|\\..*$" "" library "${name}")
  _cuda_provision_get(ROOT LIBRARIES)
  file(REAL_PATH "${file}" real)
  file(REAL_PATH "${ROOT}" real_root)
  cmake_path(IS_PREFIX real_root "${real}" ours)
  cmake_path(IS_PREFIX ROOT "${file}" NORMALIZE ours_by_name)
  if(ours OR ours_by_name)
    return()
  endif()
  set(cause "${user} uses another toolkit: it names ${file}")
  if(DEFINED "CACHE{${user}}")
    string(APPEND cause ", and is taken out of the cache")
  endif()
  _cuda_provision_audit_library("${library}" "${cause}" is_missing)
  # With a guard this is no error, because the guard links the pin's library instead.
  _cuda_provision_can_guard(can_guard)
  if(library STREQUAL "nvcc" OR (NOT is_missing AND NOT can_guard AND EXISTS "${LIBRARIES}/${name}"))
    unset("${user}" CACHE)
    _cuda_provision_fail(
      "${user} uses another toolkit"
      "it names ${file}"
      "take that path out of the project or its options; the pin is in CUDA_PROVISION_ROOT"
    )
  elseif(is_missing)
    unset("${user}" CACHE)
  endif()
endfunction()

# Checks one item that a target links to.
function(_cuda_provision_audit_link target item)
  _cuda_provision_get(NAMESPACES)
  list(JOIN NAMESPACES "::|" spaces)
  get_property(product GLOBAL PROPERTY "_CUDA_PROVISION_OWNER_OF_TARGET_${item}")
  if(product AND NOT TARGET "${item}")
    _cuda_provision_note_missing(${product} "the target ${target} links to ${item}")
    set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_MISSING_TARGETS "${item}")
  elseif(IS_ABSOLUTE "${item}")
    _cuda_provision_audit_file("the target ${target}" "${item}")
  elseif(NOT TARGET "${item}" AND item MATCHES "^(CUDA::|${spaces}::|-l)?([A-Za-z0-9_]+)$")
    _cuda_provision_audit_library("${CMAKE_MATCH_2}" "the target ${target} links to ${item}" is_missing)
    if(is_missing AND item MATCHES "::")
      set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_MISSING_TARGETS "${item}")
    endif()
  endif()
endfunction()

# Checks the items that a target links to whose names could be NVIDIA's.
function(_cuda_provision_audit_links target)
  _cuda_provision_linked_items(${target} items)
  foreach(item IN LISTS items)
    _cuda_provision_audit_link(${target} "${item}")
  endforeach()
endfunction()

# Checks the paths in the cache, and removes those of other toolkits.
function(_cuda_provision_audit_cache)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names EXCLUDE REGEX "^_?CMAKE_")
  _cuda_provision_get(NAMESPACES NAME_PATTERN)
  list(JOIN NAMESPACES "|" products)
  foreach(name IN LISTS names)
    set(value "$CACHE{${name}}")
    if(value MATCHES "^[^;]*/(nvcc|(lib)?(${NAME_PATTERN}))[^/;]*$")
      _cuda_provision_audit_file("${name}" "${value}")
    elseif(
      name MATCHES "^(CCCL|CUB|Thrust|libcudacxx)_DIR$|^CUDAToolkit_BIN_DIR$|^(${products})_INCLUDE"
      AND IS_DIRECTORY "${value}"
    )
      # A project may use its own copy of CCCL, but not one inside another toolkit.
      foreach(include IN ITEMS . ../include ../../../include)
        _cuda_provision_is_other_toolkit("${value}/${include}" other)
        if(other)
          unset("${name}" CACHE)
          string(REGEX MATCH "^(${products})" product "${name}")
          string(TOLOWER "${product}" product)
          _cuda_provision_missing_component("${product}" component)
          if(component)
            _cuda_provision_note_missing(${component} "${name} uses another toolkit: it names ${value}")
            break()
          endif()
          _cuda_provision_fail(
            "${name} uses another toolkit"
            "it names ${value}"
            "unset it, and ask cuda_provision() for what it should find"
          )
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()
