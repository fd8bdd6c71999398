# Makes a program link to and load the prefix's libraries only.

# Sets `result` to the CUDA-like items outside the project that a target links to, directly or not.
# The answer is saved for each target, so the total cost is linear in the size of the project.
function(_cuda_provision_linked_items target result)
  get_property(visited GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target} SET)
  if(NOT visited)
    set_property(GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target} "")
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    _cuda_provision_get(NAME_PATTERN ALL_NAMESPACES)
    list(JOIN ALL_NAMESPACES "|" namespaces)
    set(found "")
    foreach(item IN LISTS own passed_on)
      string(REGEX REPLACE "^\\$<LINK_ONLY:([^$]*)>$" "\\1" item "${item}")
      set(names "${item}")
      set(mark "")
      if(item MATCHES "[<>]")
        # A generator expression is not evaluated yet, so its names are marked as uncertain.
        string(REGEX MATCHALL "[^$<>:,]+(::[^$<>:,]+)*" names "${item}")
        set(mark "?")
      endif()
      foreach(name IN LISTS names)
        set(imported ON)
        if(TARGET "${name}")
          get_target_property(imported "${name}" IMPORTED)
          if(NOT name MATCHES "^CUDA::")
            _cuda_provision_linked_items("${name}" more)
            list(APPEND found ${more})
          endif()
        endif()
        if(imported AND name MATCHES "[Cc][Uu]|[Nn][VvPpCc]|${NAME_PATTERN}|^(${namespaces})::")
          list(APPEND found "${mark}${name}")
        endif()
      endforeach()
    endforeach()
    list(REMOVE_DUPLICATES found)
    set_property(GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target} "${found}")
  endif()
  get_property(found GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target})
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# A variable_watch callback. CMake puts the folders of nvcc's host compiler in every link that has a
# .cu file, ahead of the linking compiler's own. An older GCC's libasan or libstdc++ would then
# replace the newer one's.
function(_cuda_provision_on_cuda_link_folders variable access)
  _cuda_provision_get(HOST_COMPILER HOST_COMPILER_VERSION)
  if(
    NOT access STREQUAL "MODIFIED_ACCESS"
    OR
      (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS HOST_COMPILER_VERSION)
  )
    return()
  endif()
  set(supplied_start "")
  if(HOST_COMPILER MATCHES "^(.*)/(gcc|glibc)-[0-9.]+-[0-9a-f]+/bin/g[+][+]$")
    set(supplied_start "${CMAKE_MATCH_1}/gcc-") # which the one with older headers may run
  endif()
  set(kept "")
  foreach(folder IN LISTS ${variable})
    string(FIND "${folder}" "${supplied_start}" at)
    if(NOT EXISTS "${folder}/libgcc.a" AND NOT (supplied_start AND at EQUAL 0))
      list(APPEND kept "${folder}")
    endif()
  endforeach()
  set(${variable} "${kept}" PARENT_SCOPE)
endfunction()

# Puts the DLLs beside the target. Windows has no run path, and searches the program's folder before
# PATH.
function(_cuda_provision_place_dlls target)
  _cuda_provision_guard(guard)
  # Pass the folder in a file. Naming the target in the command would create a dependency cycle
  # under the old policy CMP0112.
  set(folder_file "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-dlls/${target}-$<CONFIG>.txt")
  file(GENERATE OUTPUT "${folder_file}" CONTENT "\"$<TARGET_FILE_DIR:${target}>\"")
  add_custom_target(${target}_cuda_dlls COMMAND "${guard}" dlls "@${folder_file}" VERBATIM)
  add_dependencies(${target} ${target}_cuda_dlls)
endfunction()

# Sets `result` to the project's own run path for the build tree. A target that asked for its
# installed run path, or for none, now gets that only when installed, so that it loads the pin in
# the build tree.
function(_cuda_provision_own_build_run_path target result)
  get_property(run_path TARGET ${target} PROPERTY BUILD_RPATH)
  get_property(as_installed TARGET ${target} PROPERTY BUILD_WITH_INSTALL_RPATH)
  get_property(skipped TARGET ${target} PROPERTY SKIP_BUILD_RPATH)
  if(as_installed)
    get_property(run_path TARGET ${target} PROPERTY INSTALL_RPATH)
  elseif(skipped)
    set(run_path "")
  endif()
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH OFF SKIP_BUILD_RPATH OFF)
  set(${result} "${run_path}" PARENT_SCOPE)
endfunction()

# Gives a target the pin's library folders and run path, or on Windows its DLLs.
function(_cuda_provision_finish_linking target)
  _cuda_provision_get(
    ROOT
    FOLDER
    LIBRARIES
    RUNTIME
    SYSTEM
  )
  _cuda_provision_linked_items(${target} items)
  if(SYSTEM STREQUAL "Windows")
    _cuda_provision_place_dlls(${target})
  elseif(NOT ROOT STREQUAL "/usr")
    _cuda_provision_own_build_run_path(${target} run_path)
    # Only the loader expands $LIB, so CMake's search for run-time dependencies skips the forwarders
    # and finds the real libraries.
    list(PREPEND run_path "${FOLDER}/preload/$LIB" "${RUNTIME}")
    set_property(TARGET ${target} PROPERTY BUILD_RPATH "${run_path}")
    # LINK_FLAGS comes before the project's own folders, keeps the quotes, and is not used in device
    # links.
    set(ours "-L\"${LIBRARIES}\" -L\"${LIBRARIES}/stubs\"")
    # DT_RPATH takes precedence over LD_LIBRARY_PATH, and DT_RUNPATH does not. Installing keeps the
    # kind, so a target that does not use CUDA keeps its own.
    get_property(installed_run_path TARGET ${target} PROPERTY INSTALL_RPATH)
    if(items OR NOT installed_run_path)
      string(APPEND ours " -Wl,--disable-new-dtags")
    endif()
    get_property(flags TARGET ${target} PROPERTY LINK_FLAGS)
    set_property(TARGET ${target} PROPERTY LINK_FLAGS "${ours} ${flags}")
  endif()
endfunction()
