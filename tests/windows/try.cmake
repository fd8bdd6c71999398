# Builds and tests examples/ci-matrix on a real Windows machine, for each CUDA and each generator.
#
#   cmake [-DVERSIONS=12.9] [-DGENERATORS=Ninja] -P tests/windows/try.cmake
#
# It needs Visual Studio's C++ tools and Ninja. With no helper on PATH, the module builds one.
cmake_minimum_required(VERSION 3.24)

if(NOT VERSIONS)
  set(VERSIONS 11.8 12.9 13.0)
endif()
if(NOT GENERATORS)
  set(GENERATORS Ninja default)  # CMake's default is the newest Visual Studio
endif()
get_filename_component(repository "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

set(failures "")
foreach(version IN LISTS VERSIONS)
  foreach(generator IN LISTS GENERATORS)
    string(MAKE_C_IDENTIFIER "${generator}" name)
    set(build "${repository}/build/try/${version}-${name}")
    set(configure "${CMAKE_COMMAND}" -S "${repository}/examples/ci-matrix" -B "${build}" --fresh -DAPP_CUDA=${version})
    if(NOT generator STREQUAL "default")
      list(APPEND configure -G "${generator}")
    endif()
    set(compile "${CMAKE_COMMAND}" --build "${build}" --config Release)
    set(test "${CMAKE_CTEST_COMMAND}" --test-dir "${build}" -C Release --output-on-failure)
    foreach(step IN ITEMS configure compile test)
      message(STATUS "CUDA ${version}, ${generator} generator: ${step}")
      execute_process(COMMAND ${${step}} RESULT_VARIABLE status)
      if(NOT status EQUAL 0)
        string(APPEND failures "\n  CUDA ${version}, ${generator} generator: the step '${step}' fails")
        break()
      endif()
    endforeach()
  endforeach()
endforeach()
if(failures)
  message(FATAL_ERROR "Not all of it works:${failures}")
endif()
message(STATUS "All of it works.")
