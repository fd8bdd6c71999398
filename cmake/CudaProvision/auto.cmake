# COMPONENTS auto. The helper scans the project's files. This passes it the build's options, and
# adds components that only show up while configure runs, such as those of a fetched dependency.

# Writes the build's options as NAME=VALUE lines. Results of earlier searches are left out, because
# they were made with a smaller pin.
function(_cuda_provision_write_options file)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names EXCLUDE REGEX "^_?CUDA_PROVISION_|^CUDA_.*_LIBRARY$|^CMAKE_CUDA_COMPILER$")
  set(text "")
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    set(value "$CACHE{${name}}")
    if(NOT type MATCHES "^(INTERNAL|STATIC)$" AND NOT value MATCHES "NOTFOUND$|\n")
      string(APPEND text "${name}=${value}\n")
    endif()
  endforeach()
  foreach(
    name
    IN
    ITEMS
      CMAKE_CURRENT_SOURCE_DIR
      CMAKE_MODULE_PATH
      CMAKE_PREFIX_PATH
      Torch_DIR
      Torch_ROOT
      Python_EXECUTABLE
      Python3_EXECUTABLE
      PYTHON_EXECUTABLE
  )
    if(${name} AND NOT "${${name}}" MATCHES "\n")
      string(APPEND text "${name}=${${name}}\n")
    endif()
  endforeach()
  file(WRITE "${file}" "${text}")
endfunction()

# Pins and fetches the missing components. The build folder switches to that pin at its next
# configure.
function(_cuda_provision_fetch_late_components)
  _cuda_provision_get(MISSING)
  set(seen $CACHE{_CUDA_PROVISION_SEEN} ${MISSING})
  list(REMOVE_DUPLICATES seen)
  set(_CUDA_PROVISION_SEEN "${seen}" CACHE INTERNAL "")
  _cuda_provision_run_helper(answer)
  _cuda_provision_json_list("${answer}" components pinned)
  list(REMOVE_ITEM MISSING ${pinned})
  if(NOT MISSING)
    return()
  endif()
  _cuda_provision_setting(LOCKED OFF is_locked)
  if(is_locked)
    list(JOIN MISSING ", " names)
    string(JSON flags GET "${answer}" flags)
    list(JOIN MISSING "," more)
    _cuda_provision_fail(
      "the project uses ${names}, which the lock does not have"
      "CUDA_PROVISION_LOCKED forbids changing the lock"
      "run `cuda-provision lock ${flags} --components ${more}` without it, and commit the lock"
    )
  endif()
  _cuda_provision_fail_for_missing()
endfunction()

# Adds the missing components when configure ends, and makes the build start with another configure.
function(_cuda_provision_add_late_components)
  _cuda_provision_fetch_late_components()
  _cuda_provision_get(MISSING MISSING_TARGETS)
  foreach(name IN LISTS MISSING_TARGETS)
    if(NOT TARGET ${name})
      add_library(${name} INTERFACE IMPORTED GLOBAL) # only so that CMake can end this run
    endif()
  endforeach()
  # Make the build rerun CMake first: this glob is empty now, and will match the file by then.
  set(mark "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-provision-has-grown")
  file(REMOVE "${mark}")
  _cuda_provision_glob_literal("${mark}" pattern)
  file(GLOB unused CONFIGURE_DEPENDS "${pattern}*")
  file(TOUCH "${mark}")
  list(JOIN MISSING ", " names)
  message(STATUS "cuda-provision: added ${names} to the pin; the build starts by switching to it")
endfunction()
