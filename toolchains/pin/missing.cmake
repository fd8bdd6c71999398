# Collects the components that the project uses and the pin lacks, so that one error can name them
# all.

# Sets `result` to the component that would provide a library. It is empty if the prefix has the
# library, or if it is not CUDA's.
function(_cuda_provision_missing_component library result)
  get_property(component GLOBAL PROPERTY _CUDA_PROVISION_OWNER_${library})
  if(component AND library MATCHES "_static" AND NOT component STREQUAL "nvptxcompiler")
    string(APPEND component "_static")
  endif()
  set(${result} "${component}" PARENT_SCOPE)
endfunction()

# Records that the project uses a component which the pin lacks.
function(_cuda_provision_note_missing component cause)
  _cuda_provision_get(MISSING)
  if(NOT component IN_LIST MISSING)
    set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_MISSING "${component}")
    set_property(GLOBAL APPEND PROPERTY _CUDA_PROVISION_MISSING_CAUSES "${cause}")
  endif()
endfunction()

# Sets `result` to the request with those components added, in the form in which the user wrote it.
function(_cuda_provision_line_to_paste keywords components result)
  _cuda_provision_get(CALL_ARGUMENTS CALL_COMPONENTS IN_TOOLCHAIN)
  list(PREPEND components ${CALL_COMPONENTS})
  if(IN_TOOLCHAIN OR NOT CALL_ARGUMENTS)
    list(TRANSFORM keywords TOLOWER)
    string(JOIN "," components ${components} ${keywords})
    set(line "--components ${components}")
    if(IN_TOOLCHAIN)
      set(line "-DCUDA_PROVISION_COMPONENTS=${components}")
    endif()
  else()
    list(TRANSFORM keywords APPEND " auto")
    if(components)
      list(PREPEND components COMPONENTS)
    endif()
    string(JOIN " " line "${CALL_ARGUMENTS}" ${keywords} ${components})
    set(line "cuda_provision(${line})")
  endif()
  set(${result} "${line}" PARENT_SCOPE)
endfunction()

# Stops configure with one error for all missing components.
function(_cuda_provision_fail_for_missing)
  # The helper's scan adds components that are only included as headers, or that configure has not
  # reached.
  _cuda_provision_get(HELPER SCANS_PROJECT)
  if(HELPER AND NOT SCANS_PROJECT)
    _cuda_provision_set(SCANS_PROJECT ON)
    _cuda_provision_run_helper(answer)
  endif()
  _cuda_provision_get(UNPINNED)
  foreach(component IN LISTS UNPINNED)
    _cuda_provision_note_missing(${component} "the project's files also use ${component}")
  endforeach()
  _cuda_provision_get(MISSING MISSING_CAUSES KEYWORDS)
  set(keywords "")
  set(components "")
  set(steps "")
  foreach(component IN LISTS MISSING)
    string(TOUPPER "${component}" keyword)
    if(keyword IN_LIST KEYWORDS)
      _cuda_provision_get(HOW_TO_ADD_${component})
      list(APPEND keywords ${keyword})
      list(APPEND steps "${HOW_TO_ADD_${component}}")
    else()
      list(APPEND components ${component})
    endif()
  endforeach()
  if(components)
    list(JOIN components " " names)
    list(APPEND steps "add ${names} to COMPONENTS")
  endif()
  _cuda_provision_line_to_paste("${keywords}" "${components}" line)
  list(JOIN steps ", and " steps)
  list(JOIN MISSING ", " names)
  list(JOIN MISSING_CAUSES "\n          " causes)
  _cuda_provision_fail(
    "the pinned toolkit does not have ${names}"
    "${causes}"
    "${steps}, as in\n         ${line}"
  )
endfunction()

# Runs when configure ends. With `auto` it adds the missing components, and otherwise it fails.
function(_cuda_provision_handle_missing)
  _cuda_provision_get(MISSING IS_AUTO)
  if(MISSING AND IS_AUTO)
    _cuda_provision_add_late_components()
  elseif(MISSING)
    _cuda_provision_fail_for_missing()
  endif()
endfunction()
