# CMake saves the cache of a configure that fails. What the project found out there with a pin that
# lacked something would then outlive the cure.

function(_cuda_provision_note_cache_at_start)
  get_property(is_noted GLOBAL PROPERTY _CUDA_PROVISION_CACHE_AT_START SET)
  if(NOT is_noted)
    get_cmake_property(names CACHE_VARIABLES)
    _cuda_provision_facts(CACHE_AT_START "${names}")
  endif()
endfunction()

# Drops the entries that are not among `older`. Options that are on stay, so that they can be seen
# and turned off. With `may_be_edited`, so does all that a user may have set since.
function(_cuda_provision_drop_newer_entries older may_be_edited)
  get_cmake_property(names CACHE_VARIABLES)
  list(REMOVE_ITEM names ${older})
  list(FILTER names EXCLUDE REGEX "^_?(CMAKE|CUDA_PROVISION)_")
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    get_property(help CACHE "${name}" PROPERTY HELPSTRING)
    set(value "$CACHE{${name}}")
    string(TOUPPER "${name}" capitals)
    if("${help}" MATCHES "command line" OR (type STREQUAL "BOOL" AND value))
      continue()
    endif()
    if(NOT may_be_edited OR type STREQUAL "INTERNAL" OR (NOT value AND capitals MATCHES "(^|_)(CU|NV|NCCL|NPP)"))
      unset("${name}" CACHE)
    endif()
  endforeach()
endfunction()

# Before an error of ours.
function(_cuda_provision_undo_cache)
  _cuda_provision_load(CACHE_AT_START)
  if(CACHE_AT_START)
    _cuda_provision_drop_newer_entries("${CACHE_AT_START}" OFF)
  endif()
endfunction()

# Nothing of ours runs after the project's own error, so the next configure clears up.
function(_cuda_provision_clear_up_after_failure pin_has_changed)
  if(NOT DEFINED CACHE{_CUDA_PROVISION_UNFINISHED})
  elseif(pin_has_changed)
    _cuda_provision_drop_newer_entries("$CACHE{_CUDA_PROVISION_UNFINISHED}" ON)
  else()
    return()
  endif()
  get_cmake_property(names CACHE_VARIABLES)
  set(_CUDA_PROVISION_UNFINISHED "${names}" CACHE INTERNAL "The entries from before a configure that has not ended")
endfunction()
