# Reads the CUDA_PROVISION_* settings.

# Sets `result` to the folder from which CMake was started.
function(_cuda_provision_launch_folder result)
  # When an untyped cache entry becomes a PATH, CMake makes it absolute, relative to that folder.
  set(_CUDA_PROVISION_HERE "." CACHE STRING "" FORCE)
  set_property(CACHE _CUDA_PROVISION_HERE PROPERTY TYPE UNINITIALIZED)
  set(_CUDA_PROVISION_HERE "" CACHE PATH "")
  file(REAL_PATH "${_CUDA_PROVISION_HERE}" here)
  unset(_CUDA_PROVISION_HERE CACHE)
  set(${result} "${here}" PARENT_SCOPE)
endfunction()

# Makes the path `value` of a setting absolute. The build tool reruns CMake from the build folder,
# and the path must keep its meaning then.
function(_cuda_provision_absolute_setting name value result)
  set(variable CUDA_PROVISION_${name})
  _cuda_provision_launch_folder(base)
  if(NOT DEFINED ${variable})
    file(REAL_PATH "${CMAKE_BINARY_DIR}" build)
    if(NOT base STREQUAL build OR NOT DEFINED CACHE{_CUDA_PROVISION_LAUNCH_FOLDER})
      set(_CUDA_PROVISION_LAUNCH_FOLDER "${base}" CACHE INTERNAL "")
    endif()
    get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${_CUDA_PROVISION_LAUNCH_FOLDER}")
  elseif("${value}" STREQUAL "$CACHE{${variable}}")
    get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${base}")
    set_property(CACHE ${variable} PROPERTY VALUE "${value}")
  else()
    get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# Sets `result` to the setting CUDA_PROVISION_<name>: the CMake variable, or else the environment
# variable, or else `default`.
function(_cuda_provision_setting name default result)
  if(DEFINED CUDA_PROVISION_${name})
    set(value "${CUDA_PROVISION_${name}}")
  else()
    set(value "$ENV{CUDA_PROVISION_${name}}")
  endif()
  if(value STREQUAL "")
    set(value "${default}")
  elseif(
    NOT value MATCHES "^(/|[A-Za-z]:[/\\\\]|\\\\)|://|:.*@"
    AND
      (
        name MATCHES "^(CACHE|MIRROR|USE)$"
        OR (name MATCHES "^(EXECUTABLE|HELPER_CXX)$" AND value MATCHES "/")
      )
  )
    _cuda_provision_absolute_setting(${name} "${value}" value)
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# Sets `result` to the store's folder, which must be the same that the helper chooses.
function(_cuda_provision_store result)
  if(CMAKE_HOST_WIN32)
    set(home "$ENV{LOCALAPPDATA}")
  elseif(IS_ABSOLUTE "$ENV{XDG_CACHE_HOME}")
    set(home "$ENV{XDG_CACHE_HOME}")
  else()
    get_filename_component(home "~/.cache" ABSOLUTE)
  endif()
  _cuda_provision_setting(CACHE "${home}/cuda-provision" store)
  get_filename_component(store "${store}" ABSOLUTE)
  set(${result} "${store}" PARENT_SCOPE)
endfunction()
