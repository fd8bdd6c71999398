# Builds and tests the examples on a real Windows machine, for each CUDA and each generator.
#
#   cmake [-DVERSIONS=12.9] [-DGENERATORS=Ninja] -P tests/windows/try.cmake
#
# It needs Visual Studio's C++ tools, Ninja and Python. With no helper on PATH, the module builds one.
cmake_minimum_required(VERSION 3.24)

if(NOT VERSIONS)
  set(VERSIONS 11.8 12.9 13.0)
endif()
if(NOT GENERATORS)
  set(GENERATORS Ninja default) # CMake's default is the newest Visual Studio
endif()
get_filename_component(repository "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

# ci-matrix takes any CUDA. Each of the others names its own.
set(examples_for_11.8 cudnn library/producer library/consumer)
set(examples_for_12.9 python-extension)

# Adds a line to `failures` if a step fails.
function(try_example example version generator)
  string(MAKE_C_IDENTIFIER "${generator}" name)
  set(work "${repository}/build/try/${version}-${name}")
  set(build "${work}/${example}")
  set(
    configure
    "${CMAKE_COMMAND}"
    -S
    "${repository}/examples/${example}"
    -B
    "${build}"
    --fresh
    --no-warn-unused-cli
    -DCMAKE_BUILD_TYPE=Release
    -DAPP_CUDA=${version}
    -DPINNED=ON
    "-DCMAKE_PREFIX_PATH=${work}/installed"
  )
  if(NOT generator STREQUAL "default")
    list(APPEND configure -G "${generator}")
  endif()
  set(
    compile
    "${CMAKE_COMMAND}"
    --build
    "${build}"
    --config
    Release
  )
  set(
    install
    "${CMAKE_COMMAND}"
    --install
    "${build}"
    --config
    Release
    --prefix
    "${work}/installed"
  )
  set(
    test
    "${CMAKE_CTEST_COMMAND}"
    --test-dir
    "${build}"
    -C
    Release
    --output-on-failure
  )
  set(title "${example} with CUDA ${version} and the ${generator} generator")
  foreach(step IN ITEMS configure compile install test)
    message(STATUS "${title}: ${step}")
    execute_process(COMMAND ${${step}} RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      set(failures "${failures}\n  ${title}: the step '${step}' fails" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(failures "")
foreach(version IN LISTS VERSIONS)
  foreach(generator IN LISTS GENERATORS)
    foreach(example IN ITEMS ci-matrix ${examples_for_${version}})
      try_example(${example} ${version} "${generator}")
    endforeach()
  endforeach()
endforeach()
if(failures)
  message(FATAL_ERROR "Not all of it works:${failures}")
endif()
message(STATUS "All of it works.")
