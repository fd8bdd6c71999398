# Lets absent.cmake and products.cmake read each of the project's CMake files just before CMake runs
# it.

# Examines one CMake file, unless it is CMake's or ours.
function(_cuda_provision_before_list_file file)
  string(FIND "${file}" "${CMAKE_ROOT}/" in_cmakes_own)
  if(NOT in_cmakes_own EQUAL 0 AND NOT file MATCHES "/share/cuda-provision/|/CudaProvision/")
    _cuda_provision_add_targets_wanted_by("${file}")
    _cuda_provision_watch_lookups_in("${file}")
  endif()
endfunction()

# A variable_watch callback, for when CMake enters a file or returns to one.
function(_cuda_provision_on_list_file variable access)
  if(access STREQUAL "MODIFIED_ACCESS")
    _cuda_provision_before_list_file("${CMAKE_CURRENT_LIST_FILE}")
  endif()
endfunction()

# Starts examining the project's files.
function(_cuda_provision_watch_list_files)
  # First the files that CMake is already running, and then each one that it enters or returns to.
  _cuda_provision_before_list_file("${CMAKE_CURRENT_LIST_FILE}")
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  while(folder)
    _cuda_provision_before_list_file("${folder}/CMakeLists.txt")
    get_directory_property(folder DIRECTORY "${folder}" PARENT_DIRECTORY)
  endwhile()
  # CMake sets this one with CMAKE_CURRENT_LIST_FILE, which cannot be watched.
  variable_watch(CMAKE_CURRENT_LIST_DIR _cuda_provision_on_list_file)
endfunction()
