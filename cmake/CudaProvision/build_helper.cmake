# Builds the helper into the store, once for each version of its source and each distribution.

foreach(part IN ITEMS advice compiler with_apt with_conda)
  include("${CMAKE_CURRENT_LIST_DIR}/build_${part}.cmake")
endforeach()

# Sets `result` to the first of the programs that follow that is on PATH, or to nothing.
function(_cuda_provision_find_program result)
  unset(_cuda_provision_found)
  if(NOT "${ARGN}" STREQUAL "")
    find_program(
      _cuda_provision_found
      NAMES ${ARGN} NO_CACHE
      NO_DEFAULT_PATH
      NO_CMAKE_FIND_ROOT_PATH
      PATHS
      ENV PATH
    )
  endif()
  if(NOT _cuda_provision_found)
    set(_cuda_provision_found "")
  endif()
  set(${result} "${_cuda_provision_found}" PARENT_SCOPE)
endfunction()

# Lets everyone read and run the file.
function(_cuda_provision_make_executable file)
  file(
    CHMOD "${file}"
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
  )
endfunction()

# Sets `result` to a hash of the helper's source in `home` and of this machine's distribution.
function(_cuda_provision_source_key home result)
  _cuda_provision_glob_literal("${home}" pattern)
  file(
    GLOB_RECURSE files
    RELATIVE "${home}"
    "${pattern}/provider/*"
    "${pattern}/toolchains/pin/*"
    "${pattern}/toolchains/templates/*"
  )
  cmake_host_system_information(RESULT inputs QUERY OS_PLATFORM DISTRIB_ID DISTRIB_VERSION_ID)
  foreach(file IN LISTS files ITEMS VERSION CMakeLists.txt)
    file(SHA256 "${home}/${file}" hash)
    string(APPEND inputs " ${file} ${hash}")
  endforeach()
  string(SHA256 key "${inputs}")
  string(SUBSTRING "${key}" 0 16 key)
  set(${result} "${key}" PARENT_SCOPE)
endfunction()

# Tries one build in `work`/build, with the CMake options that follow, and sets `built`. `way`
# describes the attempt in the error, as in "with conda's packages".
function(_cuda_provision_try_build home work way built)
  set(options ${ARGN})
  _cuda_provision_find_program(ninja ninja ninja-build)
  if(ninja AND NOT CMAKE_HOST_WIN32 AND NOT "-G" IN_LIST options)
    list(APPEND options -G Ninja "-DCMAKE_MAKE_PROGRAM=${ninja}")
  endif()
  file(REMOVE_RECURSE "${work}/build")
  _cuda_provision_run_in_clean_environment(
    status
    log
    "${CMAKE_COMMAND}"
    -S
    "${home}"
    -B
    "${work}/build"
    ${options}
  )
  if(status EQUAL 0)
    cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
    _cuda_provision_run_in_clean_environment(
      status
      log
      "${CMAKE_COMMAND}"
      --build
      "${work}/build"
      --config
      Release
      --parallel
      ${cores}
    )
  endif()
  set(${built} OFF PARENT_SCOPE)
  if(status EQUAL 0)
    set(${built} ON PARENT_SCOPE)
  elseif(EXISTS "${work}/build/dependencies-missing")
    _cuda_provision_note_failure("${way}, development packages are missing or too old")
  else()
    _cuda_provision_note_failure("${way}, the build fails" "${log}")
  endif()
endfunction()

# Finds vcpkg's toolchain file: the one that the user or a CI runner names, or else Visual Studio's
# own.
function(_cuda_provision_find_vcpkg result)
  execute_process(
    COMMAND
      "$ENV{ProgramFiles\(x86\)}/Microsoft Visual Studio/Installer/vswhere.exe" -all -prerelease -products *
      -sort -utf8 -property installationPath
    OUTPUT_VARIABLE instances
    ERROR_QUIET
    ENCODING UTF-8
  )
  string(REGEX REPLACE "[\r\n]+" "/VC/vcpkg;" roots "${instances}")
  cmake_path(CONVERT "$ENV{VCPKG_ROOT};$ENV{VCPKG_INSTALLATION_ROOT};${roots}" TO_CMAKE_PATH_LIST roots)
  set(${result} "" PARENT_SCOPE)
  foreach(root IN LISTS roots)
    if(root AND EXISTS "${root}/scripts/buildsystems/vcpkg.cmake")
      set(${result} "${root}/scripts/buildsystems/vcpkg.cmake" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Builds the helper with vcpkg, or fails.
function(_cuda_provision_compile_on_windows home work)
  _cuda_provision_find_vcpkg(vcpkg)
  set(built OFF)
  if(vcpkg)
    message(
      STATUS
      "cuda-provision: vcpkg first builds its libraries, which takes many minutes; a released helper needs no build"
    )
    _cuda_provision_set(SHOWS_BUILD ON)
    _cuda_provision_try_build(
      "${home}"
      "${work}"
      "with ${vcpkg}"
      built
      --toolchain
      "${vcpkg}"
      -DVCPKG_TARGET_TRIPLET=x64-windows-static-md
    )
  else()
    _cuda_provision_note_failure("there is no vcpkg in VCPKG_ROOT or in a Visual Studio")
  endif()
  if(NOT built)
    _cuda_provision_fail_to_build("${home}" "" OFF)
  endif()
endfunction()

# Tries, in order: the machine's own libraries, apt's, conda's, and conda's with conda's compiler.
function(_cuda_provision_compile_on_linux home store work)
  cmake_host_system_information(RESULT system QUERY OS_PLATFORM DISTRIB_ID DISTRIB_VERSION_ID)
  string(MAKE_C_IDENTIFIER "${system}" system)
  _cuda_provision_setting(HELPER_CXX "" named)
  set(built OFF)

  _cuda_provision_find_build_compiler("${work}" compiler link_flags)
  set(with_compiler "-DCMAKE_CXX_COMPILER=${compiler}" "-DCUDA_PROVISION_LINK_FLAGS=${link_flags}")
  if(compiler)
    _cuda_provision_try_build("${home}" "${work}" "with ${compiler}" built ${with_compiler})
  endif()
  set(lacks_packages OFF)
  if(EXISTS "${work}/build/dependencies-missing")
    set(lacks_packages ON)
    _cuda_provision_options_from_apt("${store}/v1/helpers/packages-${system}" options)
    if(options)
      _cuda_provision_try_build("${home}" "${work}" "with apt's packages" built ${with_compiler} ${options})
    endif()
  endif()

  set(libraries "")
  if(NOT built)
    _cuda_provision_libraries_from_conda(
      "${home}"
      "${store}"
      "${work}"
      "${store}/v1/helpers/conda-${system}"
      libraries
    )
  endif()
  if(libraries AND compiler)
    _cuda_provision_try_build(
      "${home}"
      "${work}"
      "with conda's libraries"
      built
      ${with_compiler}
      ${libraries}
    )
  endif()
  if(libraries AND NOT built AND NOT named)
    _cuda_provision_compiler_from_conda("${home}" "${store}" "${work}" with_compiler)
    if(with_compiler)
      _cuda_provision_try_build(
        "${home}"
        "${work}"
        "with conda's compiler"
        built
        ${with_compiler}
        ${libraries}
      )
    endif()
  endif()
  if(NOT built)
    file(REMOVE_RECURSE "${work}")
    _cuda_provision_fail_to_build("${home}" "${compiler}" ${lacks_packages})
  endif()
endfunction()

# Removes a helper in the store that no longer runs. A CI cache may have lost the execute bit, which
# is restored, and a system upgrade may have removed a library that it needs.
function(_cuda_provision_discard_unusable_helper home program)
  if(NOT EXISTS "${program}")
    return()
  endif()
  file(STRINGS "${home}/VERSION" version)
  _cuda_provision_is_own_helper("${program}" ${version} runs)
  if(NOT runs)
    _cuda_provision_make_executable("${program}")
    _cuda_provision_is_own_helper("${program}" ${version} runs)
  endif()
  if(NOT runs)
    file(REMOVE "${program}")
  endif()
endfunction()

# Compiles the source in `home` to the program `name` in `folder`.
function(_cuda_provision_compile_helper home store folder name)
  set(work "${folder}/work")
  file(REMOVE_RECURSE "${work}")
  file(MAKE_DIRECTORY "${work}")
  if(CMAKE_HOST_WIN32)
    _cuda_provision_compile_on_windows("${home}" "${work}")
  else()
    _cuda_provision_compile_on_linux("${home}" "${store}" "${work}")
  endif()
  if(EXISTS "${work}/build/bin/Release/${name}")
    file(RENAME "${work}/build/bin/Release/${name}" "${folder}/${name}")
  else()
    file(RENAME "${work}/build/bin/${name}" "${folder}/${name}")
  endif()
  file(REMOVE_RECURSE "${work}")
endfunction()

# Sets `result` to the helper in the store, and builds it first if it is not there.
function(_cuda_provision_build_helper home result)
  _cuda_provision_store(store)
  _cuda_provision_source_key("${home}" key)
  set(folder "${store}/v1/helpers/${key}")
  set(name cuda-provision)
  if(CMAKE_HOST_WIN32)
    set(name cuda-provision.exe)
  endif()
  set(${result} "${folder}/${name}" PARENT_SCOPE)
  _cuda_provision_discard_unusable_helper("${home}" "${folder}/${name}")
  if(EXISTS "${folder}/${name}")
    return()
  endif()

  execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    _cuda_provision_fail(
      "cannot write to the store ${store}"
      "it is read-only, and lacks the helper"
      "set CUDA_PROVISION_CACHE to a folder that you can write to"
    )
  endif()
  set(duration " (about a minute)")
  if(CMAKE_HOST_WIN32)
    set(duration "")
  endif()
  message(STATUS "cuda-provision: building its helper, once for this user${duration}")
  file(LOCK "${store}/v1/helpers/lock" GUARD FUNCTION)
  if(NOT EXISTS "${folder}/${name}")
    _cuda_provision_compile_helper("${home}" "${store}" "${folder}" ${name})
  endif()
endfunction()
