# Removes the cache entries that a failed configure made. CMake saves them, so results found with an
# incomplete pin would otherwise remain after the user has fixed the request.

# Records which cache entries existed before this configure.
function(_cuda_provision_note_cache_at_start)
  get_property(is_noted GLOBAL PROPERTY _CUDA_PROVISION_CACHE_AT_START SET)
  if(NOT is_noted)
    get_cmake_property(names CACHE_VARIABLES)
    _cuda_provision_set(CACHE_AT_START "${names}")
  endif()
endfunction()

# Removes the cache entries that are not in `older`. Options that are on stay, so that they can be
# seen and turned off. With `may_be_edited`, so does everything that a user may have set since.
function(_cuda_provision_drop_newer_entries older may_be_edited)
  get_cmake_property(names CACHE_VARIABLES)
  list(REMOVE_ITEM names ${older})
  list(FILTER names EXCLUDE REGEX "^_?(CMAKE|CUDA_PROVISION)_")
  _cuda_provision_get(COMPONENTS)
  string(JOIN "|" components cuda ${COMPONENTS})
  string(TOUPPER "${components}" components)
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    get_property(help CACHE "${name}" PROPERTY HELPSTRING)
    set(value "$CACHE{${name}}")
    get_property(was_edited_in_a_dialog CACHE "${name}" PROPERTY MODIFIED)
    string(TOUPPER "${name}" capitals)
    if("${help}" MATCHES "command line" OR was_edited_in_a_dialog OR (type STREQUAL "BOOL" AND value))
      continue()
    endif()
    if(
      NOT may_be_edited
      OR type STREQUAL "INTERNAL"
      OR (NOT value AND capitals MATCHES "(^|_)(${components})(_|$)")
    )
      unset("${name}" CACHE)
    endif()
  endforeach()
endfunction()

# Call this before an error of ours.
function(_cuda_provision_undo_cache)
  _cuda_provision_get(CACHE_AT_START)
  if(CACHE_AT_START)
    _cuda_provision_drop_newer_entries("${CACHE_AT_START}" OFF)
  endif()
endfunction()

# None of our code runs after the project's own error, so the next configure cleans up.
function(_cuda_provision_clean_up_after_failure pin_has_changed)
  set(older "$CACHE{_CUDA_PROVISION_UNFINISHED}")
  if(older AND pin_has_changed)
    _cuda_provision_drop_newer_entries("${older}" ON)
  endif()
  get_cmake_property(names CACHE_VARIABLES)
  if(older AND NOT pin_has_changed)
    # Keep what the user has passed with -D since. option() is about to replace the help text that
    # shows it.
    foreach(name IN LISTS names)
      get_property(help CACHE "${name}" PROPERTY HELPSTRING)
      if("${help}" MATCHES "command line")
        list(APPEND older "${name}")
      endif()
    endforeach()
    list(REMOVE_DUPLICATES older)
    set(names "${older}")
  endif()
  set(
    _CUDA_PROVISION_UNFINISHED
    "${names}"
    CACHE INTERNAL
    "The entries from before a configure that has not ended"
  )
endfunction()
