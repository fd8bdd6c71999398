# Makes the find commands reach the prefix, and leaves the user's own folders their turn.

# The user's folders, such as one with their own CCCL, stay ahead unless they hold another toolkit.
function(_cuda_provision_with_prefix folders result)
  _cuda_provision_load(ROOT FOLDER)
  set(ours "${ROOT}" "${FOLDER}")
  list(REMOVE_DUPLICATES ours)
  list(REMOVE_ITEM folders ${ours})
  list(REMOVE_ITEM ours /usr)
  set(ordered "")
  foreach(folder IN LISTS folders)
    foreach(part IN ITEMS . include lib lib64)
      _cuda_provision_is_other_toolkit("${folder}/${part}" other)
      if(other OR folder MATCHES "^/usr(/local)?/?$" OR EXISTS "${folder}/bin/nvcc")
        list(APPEND ordered ${ours})
        set(ours "")
      endif()
    endforeach()
    list(APPEND ordered "${folder}")
  endforeach()
  set(${result} ${ordered} ${ours} PARENT_SCOPE)
endfunction()

# Each find command reads its mode first. The prefix becomes a root only then, as a project may set
# its roots at any time, and may use them as one path.
function(_cuda_provision_on_find_mode variable access)
  if(access STREQUAL "READ_ACCESS" AND "${${variable}}" STREQUAL "ONLY" AND (CMAKE_FIND_ROOT_PATH OR CMAKE_SYSROOT))
    _cuda_provision_load(ROOT)
    if(NOT ROOT STREQUAL "/usr" AND NOT ROOT IN_LIST CMAKE_FIND_ROOT_PATH)
      set(CMAKE_FIND_ROOT_PATH "${ROOT}" ${CMAKE_FIND_ROOT_PATH} PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(_cuda_provision_watch_find_modes)
  foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE PROGRAM)
    variable_watch(CMAKE_FIND_ROOT_PATH_MODE_${kind} _cuda_provision_on_find_mode)
  endforeach()
endfunction()
