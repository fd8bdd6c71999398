# Makes a lookup of an unpinned component find nothing, even if another toolkit on the machine has
# it. CMake cannot be told to skip a folder such as /usr/lib, so the lookup's result is reset when
# the project reads it.

# Resets a lookup's result to -NOTFOUND unless it is in the pin or the project, and sets
# `was_reset`.
function(_cuda_provision_reset_lookup variable component)
  set(value "${${variable}}")
  _cuda_provision_get(ROOT HOW_TO_ADD_${component})
  foreach(folder IN ITEMS "${ROOT}" "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
    cmake_path(IS_PREFIX folder "${value}" NORMALIZE is_inside)
    if(is_inside)
      return()
    endif()
  endforeach()
  get_property(is_cached CACHE ${variable} PROPERTY VALUE SET)
  if(is_cached)
    set_property(CACHE ${variable} PROPERTY VALUE "${variable}-NOTFOUND")
  endif()
  set(was_reset ON PARENT_SCOPE)
  message(
    STATUS
    "cuda-provision: passing over ${value}, as the pin has no ${component}; to have it, ${HOW_TO_ADD_${component}}"
  )
endfunction()

# A variable_watch callback, for when the project reads the result of a find command.
function(_cuda_provision_on_lookup_result variable access value)
  if(NOT access STREQUAL "READ_ACCESS" OR NOT IS_ABSOLUTE "${value}")
    return()
  endif()
  get_property(header GLOBAL PROPERTY _CUDA_PROVISION_HEADER_IN_${variable})
  get_filename_component(name "${value}" NAME)
  if(header AND (name STREQUAL header OR EXISTS "${value}/${header}"))
    set(name "${header}")
  elseif(EXISTS "${value}" AND NOT IS_DIRECTORY "${value}")
    string(REGEX REPLACE "^lib|\\..*$" "" name "${name}")
  else()
    return()
  endif()
  get_property(component GLOBAL PROPERTY _CUDA_PROVISION_OWNER_${name})
  set(was_reset OFF)
  if(component)
    _cuda_provision_reset_lookup(${variable} ${component})
  endif()
  # A find command may have set a normal variable too.
  if(was_reset AND NOT "${${variable}}" MATCHES "-NOTFOUND$")
    set(${variable} "${variable}-NOTFOUND" PARENT_SCOPE)
  endif()
endfunction()

# Watches the result variable of each optional find command in the file.
function(_cuda_provision_watch_lookups_in file)
  get_property(was_read GLOBAL PROPERTY "_CUDA_PROVISION_READ_${file}" SET)
  _cuda_provision_get(ABSENT_NAMES)
  if(was_read OR NOT ABSENT_NAMES OR NOT EXISTS "${file}" OR IS_DIRECTORY "${file}")
    return()
  endif()
  set_property(GLOBAL PROPERTY "_CUDA_PROVISION_READ_${file}" ON)
  file(READ "${file}" text)
  string(REGEX REPLACE "[][;\"\\]" " " text "${text}")
  string(REGEX MATCHALL "(find|FIND)_(library|LIBRARY|path|PATH|file|FILE)[ \t]*\\([^)]*" lookups "${text}")
  foreach(lookup IN LISTS lookups)
    # A REQUIRED lookup keeps its result, so that configure goes on and one error can name
    # everything that is missing.
    if(lookup MATCHES "[ \t\n]REQUIRED" OR NOT lookup MATCHES "\\([ \t\r\n]*([A-Za-z0-9_]+)[ \t\r\n]")
      continue()
    endif()
    set(variable "${CMAKE_MATCH_1}")
    get_property(help CACHE ${variable} PROPERTY HELPSTRING)
    string(REGEX MATCH "[A-Za-z0-9_]+\\.h" header "${lookup}")
    # A path that the user gave on the command line is not silently dropped.
    if(NOT "${help}" MATCHES "command line" AND (header IN_LIST ABSENT_NAMES OR lookup MATCHES "^...._[lL]"))
      _cuda_provision_set(HEADER_IN_${variable} "${header}")
      variable_watch(${variable} _cuda_provision_on_lookup_result)
    endif()
  endforeach()
endfunction()

# A variable_watch callback. find_package() sets this variable before it searches. Its own error
# would name only this package, so we report ours first.
function(_cuda_provision_on_required_package variable access value)
  string(REGEX REPLACE "_FIND_REQUIRED$" "" package "${variable}")
  string(TOLOWER "${package}" product)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR NOT value)
    return()
  endif()
  # With an empty Find module, CMake adds no error of its own to ours.
  set(finders "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-provision-absent")
  file(WRITE "${finders}/Find${package}.cmake" "")
  set(CMAKE_MODULE_PATH "${finders}" PARENT_SCOPE)
  _cuda_provision_note_missing(${product} "the project requires the package ${package}")
  _cuda_provision_get(IS_AUTO)
  if(IS_AUTO)
    _cuda_provision_fetch_late_components()
    _cuda_provision_fail(
      "configure must run again"
      "${product} has been added to the pin only now"
      "run the same command again; to spare others that, name ${product} in COMPONENTS beside auto"
    )
  endif()
  _cuda_provision_fail_for_missing()
endfunction()

# Watches for a required find_package() of a product that the pin lacks.
function(_cuda_provision_watch_absent_packages)
  _cuda_provision_get(ABSENT_PACKAGES)
  foreach(package IN LISTS ABSENT_PACKAGES)
    variable_watch(${package}_FIND_REQUIRED _cuda_provision_on_required_package)
  endforeach()
endfunction()
