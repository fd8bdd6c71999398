# Keeps what is known about the pin in global properties, so that every directory and function sees
# it. Also has the helpers that all the other files use. The module includes this file too.

include("${CMAKE_CURRENT_LIST_DIR}/stale.cmake")

# Sets properties, given as pairs of a name and a value.
function(_cuda_provision_set)
  math(EXPR last "${ARGC} - 2")
  foreach(at RANGE 0 ${last} 2)
    math(EXPR next "${at} + 1")
    set_property(GLOBAL PROPERTY _CUDA_PROVISION_${ARGV${at}} "${ARGV${next}}")
  endforeach()
endfunction()

# Copies each named property into a variable of the same name. One that was never set is empty.
function(_cuda_provision_get)
  foreach(name IN LISTS ARGV)
    get_property(value GLOBAL PROPERTY _CUDA_PROVISION_${name})
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Records one component of the catalog, which the prefix may or may not have. ABSENT lists the libraries
# that the prefix lacks, by their names in FindCUDAToolkit. PACKAGES lists its names in
# find_package().
function(_cuda_provision_component name)
  _cuda_provision_get(STARTED)
  if(STARTED)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "PRESENT;PRODUCT" "LIBRARY;HOW_TO_ADD" "HEADERS;ABSENT;PACKAGES")
  _cuda_provision_set(LIBRARY_${name} "${arg_LIBRARY}" HOW_TO_ADD_${name} "${arg_HOW_TO_ADD}")
  set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_COMPONENTS ${name})
  set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_ABSENT_LIBRARIES ${arg_ABSENT})
  foreach(library IN LISTS arg_ABSENT)
    set_property(GLOBAL PROPERTY _CUDA_PROVISION_OWNER_${library} ${name})
  endforeach()
  if(NOT arg_PRESENT)
    if(arg_PACKAGES)
      set_property(GLOBAL PROPERTY _CUDA_PROVISION_OWNER_${name} ${name}) # as in CUSPARSELT::cusparselt
    endif()
    foreach(file IN LISTS arg_LIBRARY arg_HEADERS)
      set_property(GLOBAL PROPERTY _CUDA_PROVISION_OWNER_${file} ${name})
      set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_ABSENT_NAMES ${file})
    endforeach()
    set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_ABSENT_PACKAGES ${arg_PACKAGES})
  endif()
  if(arg_PRODUCT)
    set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_PRODUCTS ${name})
  endif()
endfunction()

# Sets `result` to the value that the user gave a CMake variable. It is empty if the value is only
# left over from an earlier configure: our default, CMake's, or what the project set after the call.
function(_cuda_provision_users_value name result)
  set(value "${${name}}")
  get_property(help CACHE ${name} PROPERTY HELPSTRING)
  set(default "")
  # -D replaces the help text, which reveals a choice even if it equals the default.
  if("${help}" STREQUAL "" OR help MATCHES "command line")
  elseif(DEFINED CACHE{_CUDA_PROVISION_DEFAULT_${name}})
    set(default "$CACHE{_CUDA_PROVISION_DEFAULT_${name}}")
  elseif(
    help STREQUAL "CUDA architectures"
    AND "$CACHE{${name}}" MATCHES "^(30|52|75)$"
    AND DEFINED CACHE{CMAKE_CUDA_COMPILER}
    AND NOT DEFINED CACHE{_CUDA_PROVISION_FOLDER}
  )
    set(default "$CACHE{${name}}") # nvcc's, from before this build folder had a pin
  endif()
  if(value STREQUAL default)
    set(value "")
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# Escapes a path so that file(GLOB) matches it literally.
function(_cuda_provision_glob_literal path result)
  string(REGEX REPLACE "([[*?])" "[\\1]" path "${path}")
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Stops configure with an error in the helper's format. The leading spaces keep CMake from reflowing
# paths.
function(_cuda_provision_fail what cause hint)
  _cuda_provision_undo_cache()
  message(FATAL_ERROR " cuda-provision: ${what}\n   cause: ${cause}\n   hint: ${hint}")
endfunction()

# Includes the user's other toolchain file, once per scope.
macro(_cuda_provision_include_chained_toolchain)
  if(CUDA_PROVISION_CHAIN_TOOLCHAIN AND NOT _cuda_provision_chained)
    set(_cuda_provision_chained ON)
    list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUDA_PROVISION_CHAIN_TOOLCHAIN)
    get_filename_component(
      CUDA_PROVISION_CHAIN_TOOLCHAIN
      "${CUDA_PROVISION_CHAIN_TOOLCHAIN}"
      ABSOLUTE
      BASE_DIR "${CMAKE_SOURCE_DIR}"
    )
    include("${CUDA_PROVISION_CHAIN_TOOLCHAIN}")
  endif()
endmacro()
