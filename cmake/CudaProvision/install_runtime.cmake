# cuda_provision_install_runtime([TARGETS <target>...] [DESTINATION <folder>] [FROM <folder>]
#                                [HEADERS <folder>] [COMPONENT <install component>])
#
# Installs the pinned run-time libraries and their licences into DESTINATION (default: lib, or bin
# on Windows), and gives the targets (default: all) a relative run path to it. FROM is where the
# project installs those targets (default: bin for programs, lib for libraries). HEADERS gets the
# pinned headers, for code that NVRTC compiles at run time.
function(cuda_provision_install_runtime)
  cmake_parse_arguments(arg "" "DESTINATION;FROM;HEADERS;COMPONENT" "TARGETS" ${ARGN})
  _cuda_provision_get(ROOT INCLUDE RUNTIME_FILES SYSTEM)
  if(NOT ROOT OR arg_UNPARSED_ARGUMENTS OR "HEADERS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    _cuda_provision_fail(
      "wrong use of cuda_provision_install_runtime()"
      "it comes after cuda_provision(), and takes TARGETS, DESTINATION, FROM, HEADERS and COMPONENT"
      "write it as in cuda_provision_install_runtime(TARGETS app)"
    )
  endif()
  if(NOT RUNTIME_FILES)
    return() # under CUDA_PROVISION_USE, the package depends on the system's toolkit
  endif()
  if(NOT CMAKE_INSTALL_BINDIR)
    set(CMAKE_INSTALL_BINDIR bin)
  endif()
  if(NOT CMAKE_INSTALL_LIBDIR)
    set(CMAKE_INSTALL_LIBDIR lib)
  endif()
  if(NOT arg_DESTINATION AND SYSTEM STREQUAL "Windows")
    set(arg_DESTINATION "${CMAKE_INSTALL_BINDIR}")
  elseif(NOT arg_DESTINATION)
    set(arg_DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  endif()
  set(component "")
  if(arg_COMPONENT)
    set(component COMPONENT "${arg_COMPONENT}")
  endif()

  if(SKBUILD)
    _cuda_provision_install_libraries_without_links("${arg_DESTINATION}" ${component})
  else()
    _cuda_provision_install_libraries("${arg_DESTINATION}" ${component})
  endif()
  if(arg_HEADERS)
    install(DIRECTORY "${INCLUDE}/" DESTINATION "${arg_HEADERS}" ${component})
  endif()
  install(DIRECTORY "${ROOT}/licenses/" DESTINATION "${arg_DESTINATION}/cuda-licenses" OPTIONAL ${component})

  _cuda_provision_defer_install_run_paths()
endfunction()

# Saves the arg_* variables of that call. The run paths are set when configure ends, because the
# targets may not exist yet.
function(_cuda_provision_defer_install_run_paths)
  set(from_programs "${CMAKE_INSTALL_BINDIR}")
  set(from_libraries "${CMAKE_INSTALL_LIBDIR}")
  if(arg_FROM)
    set(from_programs "${arg_FROM}")
    set(from_libraries "${arg_FROM}")
  endif()
  get_property(count GLOBAL PROPERTY _CUDA_PROVISION_RUNTIME_CALLS)
  string(APPEND count "+")
  _cuda_provision_set(RUNTIME_CALLS "${count}")
  _cuda_provision_set(TARGETS${count} "${arg_TARGETS}")
  _cuda_provision_set(FOLDERS${count} "${arg_DESTINATION};${from_programs};${from_libraries}")
  cmake_language(
    EVAL CODE
      "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\" CALL _cuda_provision_set_install_run_paths ${count})"
  )
endfunction()

# Sets `result` to the folder of forwarding libraries to install. With compat, those of the build
# tree depend on this machine's driver, so there is a separate set.
function(_cuda_provision_preload_to_install result)
  _cuda_provision_get(ROOT)
  set(${result} "${ROOT}/preload/lib64" PARENT_SCOPE)
  if(IS_DIRECTORY "${ROOT}/preload/to-install")
    set(${result} "${ROOT}/preload/to-install" PARENT_SCOPE)
  endif()
endfunction()

# Installs the libraries, and the forwarders of preload/ that make them load each other whatever
# LD_LIBRARY_PATH says. A forwarder reaches its real library by the full name, or by a link that
# ends in .real.
function(_cuda_provision_install_libraries destination)
  _cuda_provision_get(ROOT RUNTIME RUNTIME_NAMES)
  _cuda_provision_preload_to_install(preload)
  if(EXISTS "${ROOT}/share/cuda-provision/libnvrtc.so")
    list(APPEND RUNTIME_NAMES libnvrtc.so) # which CUDA 11's libraries load
  endif()
  foreach(name IN LISTS RUNTIME_NAMES)
    install(FILES "${RUNTIME}/${name}" DESTINATION "${destination}" ${ARGN})
    if(EXISTS "${preload}/${name}")
      install(FILES "${RUNTIME}/${name}.real" DESTINATION "${destination}" OPTIONAL ${ARGN})
      install(FILES "${preload}/${name}" DESTINATION "${destination}/cuda-preload" ${ARGN})
      _cuda_provision_set(INSTALLS_PRELOAD ON)
    endif()
  endforeach()
endfunction()

# The same for a wheel, which cannot hold links. There the forwarder takes the soname, and the real
# library is renamed.
function(_cuda_provision_install_libraries_without_links destination)
  _cuda_provision_get(ROOT RUNTIME RUNTIME_FILES)
  _cuda_provision_preload_to_install(preload)
  install(FILES "${ROOT}/share/cuda-provision/libnvrtc.so" DESTINATION "${destination}" OPTIONAL ${ARGN})
  foreach(name IN LISTS RUNTIME_FILES)
    file(REAL_PATH "${RUNTIME}/${name}" real)
    set(installed_name "${name}")
    if(EXISTS "${preload}/${name}")
      install(FILES "${preload}/${name}" DESTINATION "${destination}" ${ARGN})
      cmake_path(GET real FILENAME installed_name)
      if(installed_name STREQUAL name)
        string(APPEND installed_name .real)
      endif()
    endif()
    install(FILES "${real}" RENAME "${installed_name}" DESTINATION "${destination}" ${ARGN})
  endforeach()
endfunction()

# Gives the targets of one cuda_provision_install_runtime() call their run paths.
function(_cuda_provision_set_install_run_paths call)
  _cuda_provision_get(INSTALLS_PRELOAD)
  get_property(targets GLOBAL PROPERTY _CUDA_PROVISION_TARGETS${call})
  get_property(folders GLOBAL PROPERTY _CUDA_PROVISION_FOLDERS${call})
  list(POP_FRONT folders destination from_programs from_libraries)
  if(NOT targets)
    _cuda_provision_targets_below("${CMAKE_SOURCE_DIR}" targets)
  endif()
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      set(from "${from_programs}")
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      set(from "${from_libraries}")
    else()
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE)
    cmake_path(RELATIVE_PATH destination BASE_DIRECTORY "${from}" OUTPUT_VARIABLE relative)
    if(INSTALLS_PRELOAD)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${relative}/cuda-preload")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${relative}")
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH OFF)
  endforeach()
endfunction()
