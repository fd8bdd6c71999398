# Makes CMake use one prefix and no other toolkit. Each prefix has a copy of this folder, so that
# its toolchain.cmake needs nothing else.

foreach(
  _cuda_provision_part
  IN
  ITEMS
    state
    switch
    environment
    search
    architectures
    compiler
    msvc
    products
    absent
    missing
    list_files
    editor
    launchers
    vcpkg
    finish
    links
    exports
    audit
)
  include("${CMAKE_CURRENT_LIST_DIR}/${_cuda_provision_part}.cmake")
endforeach()
unset(_cuda_provision_part)

# Sets a variable in the caller's scope, and in the cache for the other directories.
macro(_cuda_provision_force name type value)
  set(${name} "${value}" CACHE ${type} "Pinned by cuda-provision" FORCE)
  mark_as_advanced(${name})
  set(${name} "${value}" PARENT_SCOPE)
endmacro()

# Puts a folder at the front of a search list in the caller's scope, once.
macro(_cuda_provision_prepend name value)
  list(REMOVE_ITEM ${name} "${value}")
  list(PREPEND ${name} "${value}")
  set(${name} "${${name}}" PARENT_SCOPE)
endmacro()

# Gives a cache variable our value, unless the user has set it.
function(_cuda_provision_default name value)
  _cuda_provision_users_value(${name} theirs)
  if(theirs STREQUAL "")
    set(${name} "${value}" CACHE STRING "The default of cuda-provision" FORCE)
    set(_CUDA_PROVISION_DEFAULT_${name} "${value}" CACHE INTERNAL "")
  endif()
endfunction()

# Does the work that is needed once per configure, however often the toolchain file is read.
function(_cuda_provision_start)
  _cuda_provision_get(STARTED)
  if(STARTED)
    return()
  endif()
  _cuda_provision_set(STARTED ON)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(in_try_compile)
    return()
  endif()
  _cuda_provision_check_named_cuda_compiler()
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    _cuda_provision_get(FOLDER)
    string(COMPARE NOTEQUAL "$CACHE{_CUDA_PROVISION_FOLDER}" "${FOLDER}" pin_has_changed)
    _cuda_provision_clean_up_after_failure(${pin_has_changed})
    _cuda_provision_prepare_architectures()
  endif()
  _cuda_provision_forget_other_toolkit()
  _cuda_provision_note_cache_at_start()
  _cuda_provision_clean_environment()
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    _cuda_provision_wrap_vcpkg_triplets()
    _cuda_provision_watch_searches()
    variable_watch(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES _cuda_provision_on_cuda_link_folders)
    _cuda_provision_watch_list_files()
    _cuda_provision_watch_absent_packages()
    _cuda_provision_prepare_for_clangd()
    _cuda_provision_finish_later()
  endif()
endfunction()

# Sets the documented CUDA_PROVISION_* result variables.
macro(_cuda_provision_set_result_variables)
  _cuda_provision_get(FOLDER ROOT VERSION KEYWORDS)
  _cuda_provision_force(CUDA_PROVISION_ROOT INTERNAL "${ROOT}")
  _cuda_provision_force(CUDA_PROVISION_VERSION INTERNAL "${VERSION}")
  foreach(keyword IN LISTS KEYWORDS)
    _cuda_provision_get(VERSION_${keyword})
    _cuda_provision_force(CUDA_PROVISION_${keyword}_VERSION INTERNAL "${VERSION_${keyword}}")
  endforeach()
  _cuda_provision_force(CUDA_PROVISION_TOOLCHAIN_FILE INTERNAL "${FOLDER}/toolchain.cmake")
endmacro()

# Selects the CUDA compiler and its host compiler.
macro(_cuda_provision_select_compilers)
  _cuda_provision_get(ROOT CUDA_COMPILER HOST_COMPILER)
  _cuda_provision_force(CMAKE_CUDA_COMPILER FILEPATH "${CUDA_COMPILER}")
  _cuda_provision_help_to_identify_clang()
  _cuda_provision_force(CUDAToolkit_ROOT PATH "${ROOT}")
  _cuda_provision_force(CUDA_TOOLKIT_ROOT_DIR PATH "${ROOT}")
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    _cuda_provision_set_up_visual_studio()
  elseif(HOST_COMPILER)
    _cuda_provision_default_to_msvc()
    _cuda_provision_default(CMAKE_CUDA_HOST_COMPILER "${HOST_COMPILER}")
    _cuda_provision_force(CUDA_HOST_COMPILER FILEPATH "${HOST_COMPILER}")
  endif()
endmacro()

# Points the find commands at the prefix, and away from other toolkits.
macro(_cuda_provision_redirect_find_commands)
  _cuda_provision_get(
    ROOT
    LIBRARIES
    ROOT_VARIABLES
    ABSENT_LIBRARIES
    OTHER_TOOLKITS
  )
  # An empty value ends the search in both of CMake's CUDA modules. -NOTFOUND would restart it.
  foreach(library IN LISTS ABSENT_LIBRARIES)
    _cuda_provision_force(CUDA_${library}_LIBRARY FILEPATH "")
  endforeach()
  if(EXISTS "${LIBRARIES}/stubs/libcuda.so")
    _cuda_provision_force(CUDA_cuda_driver_LIBRARY FILEPATH "${LIBRARIES}/stubs/libcuda.so")
  endif()
  # Skip <package>_DIR, which to CMake means the folder of a config file.
  list(FILTER ROOT_VARIABLES EXCLUDE REGEX "^[^_]*_DIR$")
  foreach(name IN LISTS ROOT_VARIABLES)
    _cuda_provision_force(${name} PATH "${ROOT}")
  endforeach()

  _cuda_provision_with_prefix("${CMAKE_PREFIX_PATH}" prefixes)
  set(CMAKE_PREFIX_PATH "${prefixes}" PARENT_SCOPE)
  foreach(folder IN LISTS OTHER_TOOLKITS)
    _cuda_provision_prepend(CMAKE_SYSTEM_IGNORE_PATH "${folder}")
  endforeach()
endmacro()

# Prepares the run paths of the build, and puts the guard into every try_compile.
macro(_cuda_provision_set_up_run_paths_and_guard)
  _cuda_provision_get(FOLDER ROOT)
  if(CMAKE_SKIP_RPATH AND ROOT STREQUAL FOLDER)
    # Installed programs still get no run path, but those in the build tree must find the pin.
    set(CMAKE_SKIP_RPATH OFF PARENT_SCOPE)
    set(CMAKE_SKIP_INSTALL_RPATH ON PARENT_SCOPE)
  endif()
  _cuda_provision_can_guard(can_guard)
  if(can_guard)
    _cuda_provision_force(
      CMAKE_PROJECT_CMAKE_TRY_COMPILE_INCLUDE
      INTERNAL
      "${FOLDER}/share/cuda-provision/try_compile.cmake"
    )
    _cuda_provision_prepend(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_PROJECT_CMAKE_TRY_COMPILE_INCLUDE)
  endif()
  _cuda_provision_keep_stubs_out_of_run_paths()
endmacro()

# In a cross build, fills in what the user's toolchain file, if any, has left open.
macro(_cuda_provision_prepare_cross_build)
  _cuda_provision_get(
    ROOT
    HOST_COMPILER
    SYSTEM
    PROCESSOR
    TRIPLET
    CROSS
  )
  if(CROSS)
    _cuda_provision_prepend(CMAKE_FIND_ROOT_PATH "${ROOT}")
    if(NOT CMAKE_SYSTEM_NAME AND HOST_COMPILER)
      _cuda_provision_prepend(CMAKE_FIND_ROOT_PATH "/usr/${TRIPLET}")
      set(CMAKE_SYSTEM_NAME "${SYSTEM}" PARENT_SCOPE)
      set(CMAKE_SYSTEM_PROCESSOR "${PROCESSOR}" PARENT_SCOPE)
    endif()
    if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND HOST_COMPILER)
      set(CMAKE_CXX_COMPILER "${HOST_COMPILER}" PARENT_SCOPE)
    endif()
    if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC} AND TRIPLET)
      set(CMAKE_C_COMPILER "${TRIPLET}-gcc" PARENT_SCOPE)
    endif()
  endif()
endmacro()

# Sets all the variables that select the pin. Call it from a function, whose caller gets them.
macro(_cuda_provision_apply_to_caller)
  _cuda_provision_start()
  _cuda_provision_set_result_variables()
  _cuda_provision_select_compilers()
  _cuda_provision_redirect_find_commands()
  _cuda_provision_set_up_run_paths_and_guard()
  _cuda_provision_prepare_cross_build()
endmacro()

# Selects the pin in the caller's scope.
function(_cuda_provision_apply)
  _cuda_provision_apply_to_caller()
endfunction()
