# Finds out which platform and C++ compiler the build is for.

# Before project(), CMake has not read the toolchain file yet. So a small project reads it, with the
# same -D options. The answer is kept until the file changes.
function(_cuda_provision_probe_toolchain result)
  get_filename_component(toolchain "${CMAKE_TOOLCHAIN_FILE}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  if(NOT EXISTS "${toolchain}")
    get_filename_component(toolchain "${CMAKE_TOOLCHAIN_FILE}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()
  if(NOT EXISTS "${toolchain}")
    _cuda_provision_fail(
      "cannot read the toolchain file"
      "there is no ${toolchain}"
      "correct CMAKE_TOOLCHAIN_FILE"
    )
  endif()
  file(SHA256 "${toolchain}" hash)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-provision-probe-${hash}")
  if(NOT EXISTS "${folder}/answer" OR NOT "$CACHE{_CUDA_PROVISION_PROBED}" STREQUAL hash)
    set(options "")
    get_cmake_property(names VARIABLES)
    foreach(name IN LISTS names)
      get_property(help CACHE "${name}" PROPERTY HELPSTRING)
      # Leave out our own settings, because a mirror's address may hold a password.
      if(
        (help MATCHES "command line" OR name MATCHES "^(VCPKG_|CMAKE_(C|CXX)_COMPILER$|CMAKE_MAKE_PROGRAM$)")
        AND NOT name MATCHES "^(CUDA_PROVISION_|CMAKE_TOOLCHAIN_FILE$|VCPKG_MANIFEST_)"
      )
        string(REGEX REPLACE "([\\\"$])" "\\\\\\1" value "${${name}}")
        string(APPEND options "set([==[${name}]==] \"${value}\" CACHE STRING \"\")\n")
      endif()
    endforeach()
    file(REMOVE_RECURSE "${folder}")
    file(WRITE "${folder}/options.cmake" "${options}")
    set(ENV{_CUDA_PROVISION_PROBING} ON)
    execute_process(
      RESULT_VARIABLE status
      OUTPUT_VARIABLE log
      ERROR_VARIABLE log
      COMMAND
        "${CMAKE_COMMAND}" -G "${CMAKE_GENERATOR}" -C "${folder}/options.cmake" --toolchain "${toolchain}" -S
        "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe" -B "${folder}"
    )
    unset(ENV{_CUDA_PROVISION_PROBING})
    if(NOT status EQUAL 0)
      message(NOTICE "${log}")
      _cuda_provision_fail(
        "cannot learn the target from ${toolchain}"
        "a small project fails with it; see above"
        "call cuda_provision() after project(... LANGUAGES CXX), then enable_language(CUDA)"
      )
    endif()
    set(_CUDA_PROVISION_PROBED "${hash}" CACHE INTERNAL "")
  endif()
  file(READ "${folder}/answer" answer)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Gets CMake's target, as system/processor, and its C++ compiler. Each is empty if it is not known
# yet.
function(_cuda_provision_target target_variable compiler_variable)
  set(system "${CMAKE_SYSTEM_NAME}")
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
  set(compiler "${CMAKE_CXX_COMPILER}")
  if(NOT DEFINED CMAKE_TOOLCHAIN_FILE)
    set(CMAKE_TOOLCHAIN_FILE "$ENV{CMAKE_TOOLCHAIN_FILE}")
  endif()
  _cuda_provision_get(IN_TOOLCHAIN)
  if(IN_TOOLCHAIN)
    set(CMAKE_TOOLCHAIN_FILE "${CUDA_PROVISION_CHAIN_TOOLCHAIN}") # which is read after the pin is known
  endif()
  if(CMAKE_TOOLCHAIN_FILE AND (IN_TOOLCHAIN OR NOT DEFINED PROJECT_NAME))
    _cuda_provision_probe_toolchain(answer)
    list(POP_FRONT answer system processor compiler)
    _cuda_provision_set(PROBED_COMPILER "${compiler}")
  endif()

  set(target "")
  if(system)
    set(target "${system}/${processor}")
  endif()
  if(compiler)
    list(GET compiler 0 compiler)
  endif()
  set(${target_variable} "${target}" PARENT_SCOPE)
  set(${compiler_variable} "${compiler}" PARENT_SCOPE)
endfunction()
