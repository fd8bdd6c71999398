# Makes a program link to and load the prefix's libraries only.

# Everything outside the project's own targets that a target links to, directly or not. The walk
# is remembered for each target, so its cost follows the size of the project.
function(_cuda_provision_linked_items target result)
  get_property(visited GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target} SET)
  if(NOT visited)
    set_property(GLOBAL PROPERTY _CUDA_PROVISION_LINKS_${target} "")
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    set(found "")
    foreach(item IN LISTS own passed_on)
      string(REGEX REPLACE "^\\$<LINK_ONLY:([^$]*)>$" "\\1" item "${item}")
      set(names "${item}")
      set(mark "")
      if(item MATCHES "[<>]")
        # Whether a generator expression will yield a name is not known yet.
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
        if(imported AND name MATCHES "[Cc][Uu]|[Nn][VvPpCc]|TENSORRT")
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

# CMake puts the folders of nvcc's host compiler in every link that has a .cu file, ahead of the
# linking compiler's own. An older GCC's libasan or libstdc++ would then replace the newer one's.
function(_cuda_provision_on_cuda_link_folders variable access)
  _cuda_provision_load(HOST_COMPILER HOST_COMPILER_VERSION)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR
     (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS HOST_COMPILER_VERSION))
    return()
  endif()
  set(supplied_start "")
  if(HOST_COMPILER MATCHES "^(.*)/(gcc|glibc)-[0-9.]+-[0-9a-f]+/bin/g[+][+]$")
    set(supplied_start "${CMAKE_MATCH_1}/gcc-")  # which the one with older headers may run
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

# Windows has no run path, and looks beside the program before it looks at PATH.
function(_cuda_provision_place_dlls target)
  _cuda_provision_load(RUNTIME RUNTIME_FILES)
  _cuda_provision_guard(guard)
  # In the command itself, this would make a cycle for a target under the old policy CMP0112.
  set(folder_file "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-dlls/${target}-$<CONFIG>.txt")
  file(GENERATE OUTPUT "${folder_file}" CONTENT "$<TARGET_FILE_DIR:${target}>")
  add_custom_target(${target}_cuda_dlls VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFROM=${RUNTIME}" "-DFILES=${RUNTIME_FILES}"
      "-DFOLDER_FILE=${folder_file}" "-DGUARD=${guard}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/place_dlls.cmake")
  add_dependencies(${target} ${target}_cuda_dlls)
endfunction()

# The run path that the project wants in the build tree. A target that was to have its installed one
# there, or none, gets it only when it is installed, so that in the build tree it loads the pin.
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

function(_cuda_provision_finish_linking target)
  _cuda_provision_load(ROOT FOLDER LIBRARIES RUNTIME SYSTEM)
  _cuda_provision_linked_items(${target} items)
  if(SYSTEM STREQUAL "Windows")
    _cuda_provision_place_dlls(${target})
  elseif(NOT ROOT STREQUAL "/usr")
    _cuda_provision_own_build_run_path(${target} run_path)
    # Only the loader expands $LIB. CMake's search for run-time dependencies finds the real libraries.
    list(PREPEND run_path "${FOLDER}/preload/$LIB" "${RUNTIME}")
    set_property(TARGET ${target} PROPERTY BUILD_RPATH "${run_path}")
    # LINK_FLAGS comes before the project's own folders, keeps the quotes, and stays out of device links.
    set(ours "-L\"${LIBRARIES}\" -L\"${LIBRARIES}/stubs\"")
    # DT_RPATH wins over LD_LIBRARY_PATH, and DT_RUNPATH does not. The kind stays when the target is
    # installed, so one that has nothing to do with CUDA keeps its own.
    get_property(installed_run_path TARGET ${target} PROPERTY INSTALL_RPATH)
    if(items OR NOT installed_run_path)
      string(APPEND ours " -Wl,--disable-new-dtags")
    endif()
    get_property(flags TARGET ${target} PROPERTY LINK_FLAGS)
    set_property(TARGET ${target} PROPERTY LINK_FLAGS "${ours} ${flags}")
  endif()
endfunction()
