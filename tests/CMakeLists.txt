find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE provision GTest::gmock)
set_target_properties(
  unit-tests
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 COMPILE_WARNING_AS_ERROR ${CUDA_PROVISION_WERROR}
)
add_windows_manifest(unit-tests)
add_test(NAME unit COMMAND unit-tests)

option(CUDA_PROVISION_FUZZ "Link the fuzz target with libFuzzer (Clang)" OFF)
if(CUDA_PROVISION_FUZZ)
  add_executable(fuzz fuzz/parsers.cpp)
  target_link_libraries(fuzz PRIVATE provision -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT fuzz/parsers.cpp)
  target_link_libraries(fuzz PRIVATE provision)
endif()

if(WIN32)
  # Compiled by itself, to keep the macros of windows.h out of the other tests.
  target_sources(unit-tests PRIVATE wine/reparse_points_test.cpp)
  set_source_files_properties(wine/reparse_points_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  return()
endif()

# The helper on Debian's other libcurl, whose TLS library takes other options.
find_library(CUDA_PROVISION_TEST_GNUTLS_CURL libcurl-gnutls.so.4)
if(CUDA_PROVISION_TEST_GNUTLS_CURL)
  add_executable(cuda-provision-gnutls ../provider/cli/main.cpp)
  target_link_libraries(cuda-provision-gnutls PRIVATE "${CUDA_PROVISION_TEST_GNUTLS_CURL}" provision)
  target_link_options(cuda-provision-gnutls PRIVATE LINKER:--no-as-needed)
endif()

# Each file of scenarios is one test. Those that can also run on real binaries are a second one,
# which CTest reports as skipped unless CUDA_PROVISION_TEST_MIRROR or ..._SOURCES is set.
set(CUDA_PROVISION_TEST_PYTEST pytest CACHE STRING "The pytest that runs the scenarios")
set(
  CUDA_PROVISION_TEST_REAL
  "real"
  CACHE STRING
  "Which tests on real binaries to run, as a pytest -m expression"
)
# Adds one CTest test, which runs the tests in `file` that match the pytest expression `marks`.
function(add_scenario name file marks)
  add_test(
    NAME ${name}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND
      ${CUDA_PROVISION_TEST_PYTEST} -q --tb=short -m "${marks}"
      "--basetemp=${CMAKE_CURRENT_BINARY_DIR}/work/${name}" "${file}"
  )
  set_tests_properties(
    ${name}
    PROPERTIES
      TIMEOUT 3000
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped(, [0-9]+ deselected)? in"
      ENVIRONMENT "CUDA_PROVISION_TEST_HELPER=$<TARGET_FILE:cuda-provision>;PYTHONDONTWRITEBYTECODE=1"
  )
endfunction()

file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/work")
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/test_*.py real/test_*.py)
foreach(file IN LISTS scenarios)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name "${file}")
  file(STRINGS "${file}" on_both_kinds REGEX "\\(builder[,)]")
  if(NOT file MATCHES "/real/test_[^/]*$")
    add_scenario(${name} "${file}" "not real")
  endif()
  if(on_both_kinds OR file MATCHES "/real/test_[^/]*$")
    add_scenario(real.${name} "${file}" "${CUDA_PROVISION_TEST_REAL}")
    set_tests_properties(real.${name} PROPERTIES LABELS real)
  endif()
endforeach()
