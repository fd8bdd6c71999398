# Puts the guard in front of every compile, link and custom command. At build time the guard puts
# the pin first, and stops a step that still uses another toolkit.

# Sets `result` to the path of the guard program.
function(_cuda_provision_guard result)
  set(${result} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/guard" PARENT_SCOPE)
endfunction()

# Sets `result` to whether this generator supports launchers.
function(_cuda_provision_can_guard result)
  set(${result} OFF PARENT_SCOPE)
  if(CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the text that goes before a command of that kind: COMPILE, LINK or CUSTOM.
function(_cuda_provision_launcher kind result)
  _cuda_provision_guard(guard)
  set(allowed "")
  foreach(path IN LISTS CUDA_PROVISION_ALLOW)
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    if(path MATCHES "[$`\"\\\\<>\n]")
      _cuda_provision_fail(
        "cannot pass ${path} to the build"
        "it has a character that a shell or CMake would read"
        "name a folder above it in CUDA_PROVISION_ALLOW, or use the environment variable"
      )
    endif()
    string(APPEND allowed "${path}:")
  endforeach()
  _cuda_provision_get(MSVC_TOOLSET)
  if(kind STREQUAL "CUSTOM" AND CMAKE_HOST_WIN32)
    # An nvcc in the command runs vcvars64.bat, which uses the default toolset unless this is set.
    set(launcher "set VCVARS_USER_VERSION=${MSVC_TOOLSET}&&")
  elseif(kind STREQUAL "CUSTOM")
    set(
      launcher
      ". \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/step.sh\" && _cuda_provision_step \"${guard}\" <OUTPUT> &&"
    )
    if(allowed)
      set(launcher "export \"CUDA_PROVISION_ALLOW=${allowed}\" && ${launcher}")
    endif()
  else()
    set(launcher "\"${guard}\" run")
    if(allowed)
      string(APPEND launcher " \"CUDA_PROVISION_ALLOW=${allowed}\"")
    endif()
  endif()
  set(${result} "${launcher}" PARENT_SCOPE)
endfunction()

# Puts our launcher before any that the target or directory already has or inherits.
function(_cuda_provision_add_launcher scope name kind)
  _cuda_provision_get(LAUNCHER_${kind})
  get_property(theirs ${scope} ${name} PROPERTY RULE_LAUNCH_${kind})
  string(FIND "${theirs}" "${LAUNCHER_${kind}}" at)
  if(at EQUAL -1)
    string(STRIP "${LAUNCHER_${kind}} ${theirs}" launcher)
    set_property(${scope} ${name} PROPERTY RULE_LAUNCH_${kind} "${launcher}")
  endif()
endfunction()

# Adds the launchers to a directory, its targets and its subdirectories.
function(_cuda_provision_guard_folder folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set(kinds COMPILE LINK)
  # NMake would not pass a line that starts with `set` to cmd.
  _cuda_provision_get(MSVC_TOOLSET)
  if(NOT CMAKE_HOST_WIN32 OR (MSVC_TOOLSET AND CMAKE_GENERATOR MATCHES "Ninja"))
    list(APPEND kinds CUSTOM)
  endif()
  foreach(kind IN LISTS kinds)
    _cuda_provision_add_launcher(DIRECTORY "${folder}" ${kind})
    foreach(target IN LISTS targets)
      _cuda_provision_add_launcher(TARGET ${target} ${kind})
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _cuda_provision_guard_folder("${child}")
  endforeach()
endfunction()

# Adds the launchers to the whole build.
function(_cuda_provision_guard_the_build)
  _cuda_provision_can_guard(can_guard)
  if(can_guard)
    foreach(kind IN ITEMS COMPILE LINK CUSTOM)
      _cuda_provision_launcher(${kind} launcher)
      _cuda_provision_set(LAUNCHER_${kind} "${launcher}")
    endforeach()
    _cuda_provision_guard_folder("${CMAKE_SOURCE_DIR}")
  endif()
endfunction()
