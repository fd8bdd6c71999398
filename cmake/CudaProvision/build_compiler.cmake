# Finds a compiler on this machine that can build the helper.

# Runs a command without the user's toolchain, compiler and flag variables.
function(_cuda_provision_run_in_clean_environment status_variable log_variable)
  set(unset "")
  foreach(
    name
    IN
    ITEMS
      CC
      CXX
      CFLAGS
      CXXFLAGS
      CPPFLAGS
      LDFLAGS
      MAKEFLAGS
      DESTDIR
      CMAKE_TOOLCHAIN_FILE
      CMAKE_GENERATOR
      CMAKE_GENERATOR_PLATFORM
      CMAKE_GENERATOR_TOOLSET
      CMAKE_BUILD_TYPE
      CMAKE_PREFIX_PATH
      CMAKE_CXX_COMPILER_LAUNCHER
      PKG_CONFIG_LIBDIR
      PKG_CONFIG_PATH
      PKG_CONFIG_SYSROOT_DIR
  )
    list(APPEND unset "--unset=${name}")
  endforeach()
  _cuda_provision_get(SHOWS_BUILD)
  set(log "")
  set(capture OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(SHOWS_BUILD)
    set(capture "")
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${unset} ${ARGN}
    RESULT_VARIABLE status
    ${capture}
  )
  set(${status_variable} "${status}" PARENT_SCOPE)
  set(${log_variable} "${log}" PARENT_SCOPE)
endfunction()

# Builds and runs a small program. Sets `rejection` to the reason why the compiler is unusable, or
# to nothing. Sets `link_flags` to the flags that its programs need.
function(_cuda_provision_try_build_compiler compiler work rejection link_flags)
  file(
    WRITE "${work}/probe.cpp"
    [[
#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 11
#error too old
#endif
#include <filesystem>
#include <span>
int main() { return std::filesystem::current_path().empty(); }
]]
  )
  # A compiler that is not the system's own may need a newer C++ runtime than the system has.
  foreach(flags IN ITEMS "-static-libstdc++;-static-libgcc" "")
    _cuda_provision_run_in_clean_environment(
      status
      log
      "${compiler}"
      -std=c++2a
      "${work}/probe.cpp"
      -o
      "${work}/probe"
      ${flags}
    )
    if(status EQUAL 0)
      _cuda_provision_run_in_clean_environment(status log "${work}/probe")
    endif()
    if(status EQUAL 0)
      list(JOIN flags " " flags)
      set(${link_flags} "${flags}" PARENT_SCOPE)
      set(${rejection} "" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  if(log MATCHES "too old")
    set(${rejection} "is older than GCC 11 and Clang 14" PARENT_SCOPE)
  else()
    set(${rejection} "cannot build a C++20 program that runs here" PARENT_SCOPE)
  endif()
endfunction()

# The system's compiler comes first, because CXX may be a cross compiler, or one that cannot see the
# system's libraries.
function(_cuda_provision_build_compiler_candidates result)
  separate_arguments(words UNIX_COMMAND "$ENV{CXX}")
  list(FILTER words INCLUDE REGEX "\\+\\+|cxx")
  set(
    names
    c++
    g++
    "$ENV{CXX}"
    ${words}
    ${CMAKE_CXX_COMPILER}
    clang++
  )
  foreach(major RANGE 25 11 -1)
    list(APPEND names g++-${major} clang++-${major} /opt/rh/gcc-toolset-${major}/root/usr/bin/g++)
  endforeach()
  set(found "")
  set(seen "")
  foreach(name IN LISTS names)
    _cuda_provision_find_program(program "${name}")
    if(program)
      file(REAL_PATH "${program}" real)
      # ccache's links all lead to one program, but each stands for a different compiler.
      if(NOT real IN_LIST seen OR (real MATCHES "ccache$" AND NOT program IN_LIST found))
        list(APPEND seen "${real}")
        list(APPEND found "${program}")
      endif()
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Sets `result` to the compiler, or to nothing; and `link_flags` to those that its programs need.
function(_cuda_provision_find_build_compiler work result link_flags)
  _cuda_provision_setting(HELPER_CXX "" named)
  if(named)
    _cuda_provision_find_program(candidates "${named}")
  else()
    _cuda_provision_build_compiler_candidates(candidates)
  endif()
  set(rejection "does not exist")
  foreach(compiler IN LISTS candidates)
    _cuda_provision_try_build_compiler("${compiler}" "${work}" rejection flags)
    if(NOT rejection)
      set(${result} "${compiler}" PARENT_SCOPE)
      set(${link_flags} "${flags}" PARENT_SCOPE)
      return()
    endif()
    _cuda_provision_note_failure("${compiler} ${rejection}")
  endforeach()
  if(named)
    _cuda_provision_fail(
      "cannot build its helper with ${named}"
      "that compiler ${rejection}"
      "correct or unset CUDA_PROVISION_HELPER_CXX"
    )
  elseif(NOT candidates)
    _cuda_provision_note_failure("there is no C++ compiler")
  endif()
  set(${result} "" PARENT_SCOPE)
endfunction()
