# Writes the error for a machine that cannot build the helper: what was tried, and what would work
# there.

# Adds a line to the error's cause. A log, if one follows, is printed above the error.
function(_cuda_provision_note_failure line)
  _cuda_provision_get(BUILD_FAILURES)
  _cuda_provision_set(BUILD_FAILURES "${BUILD_FAILURES}\n     ${line}")
  if(ARGC GREATER 1)
    string(REGEX REPLACE "://[^ \n]*@" "://***@" log "${ARGV1}")
    _cuda_provision_set(BUILD_LOG "${log}")
  endif()
endfunction()

# Sets `result` to the command that installs what the build needs. It is empty if the distribution
# lacks some of the packages, as Debian 11, Ubuntu 20.04 and RHEL do.
function(_cuda_provision_install_line has_compiler lacks_packages result)
  cmake_host_system_information(RESULT id QUERY DISTRIB_ID)
  cmake_host_system_information(RESULT like QUERY DISTRIB_ID_LIKE)
  cmake_host_system_information(
    RESULT codenames
    QUERY DISTRIB_VERSION_CODENAME DISTRIB_DEBIAN_CODENAME DISTRIB_UBUNTU_CODENAME
  )
  set(${result} "" PARENT_SCOPE)
  if(
    "${id};${like}" MATCHES "debian|ubuntu"
    AND NOT codenames MATCHES "stretch|buster|bullseye|xenial|bionic|focal"
  )
    set(command "apt-get install")
    set(words ${_cuda_provision_debian_packages})
    set(compiler g++)
  elseif(id STREQUAL "fedora")
    set(command "dnf install")
    set(
      words
      libcurl-devel
      libarchive-devel
      xz-devel
      openssl-devel
      json-devel
      cli11-devel
      fmt-devel
    )
    set(compiler gcc-c++)
  elseif(id STREQUAL "opensuse-tumbleweed")
    set(command "zypper install")
    set(
      words
      libcurl-devel
      libarchive-devel
      xz-devel
      libopenssl-devel
      nlohmann_json-devel
      cli11-devel
      fmt-devel
    )
    set(compiler gcc-c++)
  elseif(id STREQUAL "arch" OR like MATCHES "arch")
    set(command "pacman -S --needed")
    set(words nlohmann-json cli11 fmt)
    set(compiler gcc)
  else()
    return()
  endif()
  if(NOT has_compiler)
    list(APPEND words ${compiler})
  elseif(NOT lacks_packages)
    set(words "")
  endif()
  _cuda_provision_find_program(build_tool ninja ninja-build make)
  if(NOT build_tool)
    list(APPEND words make)
  endif()
  if(words)
    list(JOIN words " " line)
    set(${result} "sudo ${command} ${line}" PARENT_SCOPE)
  endif()
endfunction()

# Stops configure, with every attempt that failed and the steps that would work on this machine.
function(_cuda_provision_fail_to_build home has_compiler lacks_packages)
  _cuda_provision_get(BUILD_FAILURES BUILD_LOG CONDA_CLIENT SOURCES)
  _cuda_provision_setting(OFFLINE OFF offline)
  _cuda_provision_setting(MIRROR "" mirror)
  _cuda_provision_conda_is_allowed(conda_is_allowed)
  _cuda_provision_install_line("${has_compiler}" ${lacks_packages} line)
  file(STRINGS "${home}/VERSION" version)
  cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)

  set(
    hints
    "unpack the released cuda-provision-${version}-linux-${processor}.tar.gz, and put its bin on PATH"
  )
  if(line)
    list(PREPEND hints "run `${line}`")
  endif()
  if(CMAKE_HOST_WIN32)
    set(
      hints
      "unpack the released cuda-provision-${version}-windows-x86_64.zip, and put its bin on PATH"
      "add the C++ tools and vcpkg (Microsoft.VisualStudio.Component.Vcpkg) in the Visual Studio Installer"
    )
  elseif(offline)
    list(APPEND hints "configure once without CUDA_PROVISION_OFFLINE")
  elseif(NOT CONDA_CLIENT AND NOT conda_is_allowed)
    string(REPLACE ";" "," sources "${SOURCES}")
    list(APPEND hints "let conda supply what is missing: set CUDA_PROVISION_SOURCES=${sources},conda")
  elseif(NOT CONDA_CLIENT AND mirror)
    list(APPEND hints "add a conda client to the mirror with `cuda-provision mirror DIR --micromamba`")
  endif()
  list(JOIN hints "\n     or " hint)
  if(BUILD_LOG)
    message(NOTICE "${BUILD_LOG}")
  endif()
  _cuda_provision_fail("cannot build its helper" "each way was tried:${BUILD_FAILURES}" "${hint}")
endfunction()
