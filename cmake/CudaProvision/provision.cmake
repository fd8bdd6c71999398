# cuda_provision(VERSION <version> [CUDNN <version>] [COMPONENTS <name>...]
#                [ARCHITECTURES <architecture>...] [HOST_COMPILER <path>] [SMOKE auto|required|off]
#                [SOURCES <source>...] [ARCHIVES <file>...] [PLATFORM <platform>]
#                [PREFIX <folder>] [LOCK_FILE <file>])
#
# Installs that toolkit if necessary, and makes the build use it. docs/cmake.md is the reference.
function(cuda_provision)
  _cuda_provision_handle_request(${ARGV})
  _cuda_provision_read_toolchain_file()
  _cuda_provision_apply_to_caller()
endfunction()

# Loads the prefix's properties from its toolchain.cmake, without applying them yet.
function(_cuda_provision_read_toolchain_file)
  _cuda_provision_get(FOLDER)
  set(_cuda_provision_module_applies ON)
  include("${FOLDER}/toolchain.cmake")
endfunction()

# Runs the helper, and records which prefix it installed. `caller` is the file that asked for it.
function(_cuda_provision_run_install caller)
  _cuda_provision_run_helper(answer)

  foreach(key IN ITEMS folder cuda_compiler lock_file summary)
    string(JSON ${key} GET "${answer}" ${key})
  endforeach()
  string(JSON smoke GET "${answer}" smoke result)
  _cuda_provision_check_enabled_compiler("${caller}" "${cuda_compiler}")
  message(STATUS "${summary}")
  _cuda_provision_set(FOLDER "${folder}" CALLER "${caller}")
  # Remember what `auto` found. A second configure knows more, and would otherwise drop components
  # that the first could not rule out.
  _cuda_provision_json_list("${answer}" found_components found)
  set(_CUDA_PROVISION_SEEN "${found}" CACHE INTERNAL "")
  set(CUDA_PROVISION_SMOKE_RESULT "${smoke}" CACHE INTERNAL "")
  if(EXISTS "${lock_file}" AND NOT CMAKE_SCRIPT_MODE_FILE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${lock_file}")
  endif()
endfunction()

# Checks the arguments of cuda_provision(), and has the helper install the toolkit. A second call is
# only checked against the first.
function(_cuda_provision_handle_request)
  set(
    single
    VERSION
    CUDNN
    HOST_COMPILER
    SMOKE
    PLATFORM
    PREFIX
    LOCK_FILE
  )
  set(multiple COMPONENTS ARCHITECTURES SOURCES ARCHIVES)
  cmake_parse_arguments(arg "" "${single}" "${multiple}" ${ARGN})
  _cuda_provision_check_arguments("${single}" "${multiple}")

  set(caller "${CMAKE_CURRENT_LIST_FILE}")
  _cuda_provision_get(FOLDER)
  if(FOLDER)
    list(TRANSFORM arg_CUDNN PREPEND "CUDNN=")
    _cuda_provision_check_second_call("${caller}" "${arg_VERSION}" "${arg_CUDNN};${arg_COMPONENTS}")
    return()
  endif()
  get_filename_component(enabled_bin "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  _cuda_provision_setting(USE "" use)
  if(NOT use AND NOT EXISTS "${enabled_bin}/../provision.json")
    _cuda_provision_check_enabled_compiler("${caller}" "") # before any download
  endif()

  _cuda_provision_note_call("${single};${multiple}")
  _cuda_provision_helper_flags(flags)
  _cuda_provision_set(
    HELPER_FLAGS
    "${flags}"
    HELPER_SMOKE
    "${arg_SMOKE}"
    HELPER_SOURCES
    "${arg_SOURCES}"
  )
  # Until a configure has succeeded, the helper also reports which other components the project
  # seems to use.
  if(
    NOT CMAKE_SCRIPT_MODE_FILE
    AND (NOT DEFINED CACHE{_CUDA_PROVISION_FOLDER} OR DEFINED CACHE{_CUDA_PROVISION_UNFINISHED})
  )
    _cuda_provision_set(SCANS_PROJECT ON)
  endif()
  _cuda_provision_run_install("${caller}")
endfunction()
