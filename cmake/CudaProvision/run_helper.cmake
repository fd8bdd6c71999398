# Runs the helper's `install` with the properties HELPER_FLAGS, HELPER_SMOKE and HELPER_SOURCES, and
# sets `result` to its JSON. Progress and errors go straight to the user.
function(_cuda_provision_run_helper result)
  _cuda_provision_get(HELPER_FLAGS HELPER_SMOKE HELPER_SOURCES SCANS_PROJECT)
  _cuda_provision_find_helper("${HELPER_SOURCES}" helper)
  _cuda_provision_set(HELPER "${helper}")
  # Pass the settings in the environment, which other users of the machine cannot read.
  set(
    settings
    CACHE MIRROR
    SOURCES
    OFFLINE
    LOCKED
    SMOKE
    USE
  )
  set(default_SMOKE "${HELPER_SMOKE}")
  set(default_SOURCES "${HELPER_SOURCES}")
  foreach(name IN LISTS settings)
    set(saved_${name} "$ENV{CUDA_PROVISION_${name}}")
    _cuda_provision_setting(${name} "${default_${name}}" value)
    set(ENV{CUDA_PROVISION_${name}} "${value}")
  endforeach()
  set(options "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-provision-options")
  set(flags "")
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    _cuda_provision_write_options("${options}")
    set(flags $CACHE{_CUDA_PROVISION_SEEN})
    list(TRANSFORM flags PREPEND "--seen=")
  endif()
  if(SCANS_PROJECT)
    list(APPEND flags --tell-unpinned)
  endif()
  execute_process(
    COMMAND "${helper}" install --json --caller=cmake "--definitions=${options}" ${HELPER_FLAGS} ${flags}
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    RESULT_VARIABLE status
    OUTPUT_VARIABLE answer
    ENCODING UTF-8
  )
  file(REMOVE "${options}")
  foreach(name IN LISTS settings)
    set(ENV{CUDA_PROVISION_${name}} "${saved_${name}}")
  endforeach()
  if(NOT status EQUAL 0)
    string(JSON what ERROR_VARIABLE no_answer GET "${answer}" error what)
    if(no_answer)
      set(what "the helper stopped: ${status}")
    endif()
    _cuda_provision_undo_cache()
    if(what MATCHES "CUDA compiler|^Clang")
      _cuda_provision_forget_named_cuda_compiler()
    endif()
    message(FATAL_ERROR " cuda-provision: ${what}\n   The cause and a hint are above.")
  endif()
  _cuda_provision_json_list("${answer}" unpinned unpinned)
  _cuda_provision_set(UNPINNED "${unpinned}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Sets `result` to an array of plain words in the helper's JSON, as a CMake list.
function(_cuda_provision_json_list answer key result)
  string(JSON array GET "${answer}" ${key})
  string(REGEX MATCHALL "[A-Za-z0-9_]+" words "${array}")
  set(${result} "${words}" PARENT_SCOPE)
endfunction()
