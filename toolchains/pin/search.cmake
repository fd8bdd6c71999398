# Makes the find commands search the prefix, without hiding the user's own folders.

# Sets `result` to those of the folders that hold a CCCL which is not part of a toolkit.
function(_cuda_provision_folders_with_own_cccl folders result)
  _cuda_provision_get(ROOT)
  set(found "")
  foreach(folder IN LISTS folders)
    _cuda_provision_glob_literal("${folder}" pattern)
    file(GLOB cccl "${pattern}/*/cmake/cccl" "${pattern}/*/cmake/cub" "${pattern}/*/cmake/thrust")
    _cuda_provision_is_other_toolkit("${folder}/include" other)
    if(cccl AND NOT other AND NOT folder STREQUAL ROOT)
      list(APPEND found "${folder}")
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Adds the prefix to a list of search folders. The user's folders, such as one with their own CCCL,
# stay ahead of it unless they hold another toolkit.
function(_cuda_provision_with_prefix folders result)
  _cuda_provision_get(ROOT FOLDER)
  set(ours "${ROOT}" "${FOLDER}")
  list(REMOVE_DUPLICATES ours)
  list(REMOVE_ITEM folders ${ours})
  list(REMOVE_ITEM ours /usr)
  # CMake would search the environment's folders only after ours.
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST from_environment)
  _cuda_provision_folders_with_own_cccl("${from_environment}" from_environment)
  list(REMOVE_ITEM from_environment ${folders})
  list(APPEND folders ${from_environment})
  set(ordered "")
  foreach(folder IN LISTS folders)
    foreach(part IN ITEMS . include lib lib64)
      _cuda_provision_is_other_toolkit("${folder}/${part}" other)
      if(other OR EXISTS "${folder}/bin/nvcc")
        list(APPEND ordered ${ours})
        set(ours "")
      endif()
    endforeach()
    list(APPEND ordered "${folder}")
  endforeach()
  set(${result} ${ordered} ${ours} PARENT_SCOPE)
endfunction()

# A variable_watch callback. It moves a CCCL that the project appends later ahead of the prefix. Any
# other change to the list is left alone.
function(_cuda_provision_on_prefix_path variable access)
  if(NOT access STREQUAL "MODIFIED_ACCESS")
    return()
  endif()
  _cuda_provision_get(FOLDER)
  list(FIND CMAKE_PREFIX_PATH "${FOLDER}" at)
  if(at GREATER -1)
    list(SUBLIST CMAKE_PREFIX_PATH ${at} -1 later)
    _cuda_provision_folders_with_own_cccl("${later}" later)
    if(later)
      _cuda_provision_with_prefix("${CMAKE_PREFIX_PATH}" prefixes)
      set(CMAKE_PREFIX_PATH "${prefixes}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# A variable_watch callback. Each find command reads its mode first, and only then do we add the
# prefix to CMAKE_FIND_ROOT_PATH. A project may set that variable at any time, and may use it as a
# single path.
function(_cuda_provision_on_find_mode variable access)
  if(
    access STREQUAL "READ_ACCESS"
    AND "${${variable}}" STREQUAL "ONLY"
    AND (CMAKE_FIND_ROOT_PATH OR CMAKE_SYSROOT)
  )
    _cuda_provision_get(ROOT)
    if(NOT ROOT STREQUAL "/usr" AND NOT ROOT IN_LIST CMAKE_FIND_ROOT_PATH)
      set(CMAKE_FIND_ROOT_PATH "${ROOT}" ${CMAKE_FIND_ROOT_PATH} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# A variable_watch callback. If the prefix has no cuBLAS, FindCUDAToolkit would search everywhere
# for it and add another toolkit's folder to its results. It unsets this variable each time.
function(_cuda_provision_on_cublas_folder variable access)
  _cuda_provision_get(ROOT FOLDER INCLUDE)
  if(access STREQUAL "UNKNOWN_READ_ACCESS" AND ROOT STREQUAL FOLDER)
    set(${variable} "${INCLUDE}" PARENT_SCOPE)
  endif()
endfunction()

# Installs the callbacks above.
function(_cuda_provision_watch_searches)
  variable_watch(CUDAToolkit_CUBLAS_INCLUDE_DIR _cuda_provision_on_cublas_folder)
  variable_watch(CMAKE_PREFIX_PATH _cuda_provision_on_prefix_path)
  foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE PROGRAM)
    variable_watch(CMAKE_FIND_ROOT_PATH_MODE_${kind} _cuda_provision_on_find_mode)
  endforeach()
endfunction()
