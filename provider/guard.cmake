# Builds the guard, and builds its bytes into the helper, which writes it into each prefix.

add_executable(guard guard/main.cpp)
target_link_libraries(guard PRIVATE provision_core)
set_target_properties(
  guard
  PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    COMPILE_WARNING_AS_ERROR ${CUDA_PROVISION_WERROR}
)
add_windows_manifest(guard)
if(NOT MSVC)
  # Loading the shared C++ library would take longer than all else that the guard does.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES -static-libstdc++ -static-libgcc)
  check_cxx_source_compiles("int main() {}" CUDA_PROVISION_STATIC_CXX_LIBRARY)
  if(CUDA_PROVISION_STATIC_CXX_LIBRARY)
    target_link_options(guard PRIVATE ${CMAKE_REQUIRED_LIBRARIES})
  endif()
  target_link_options(guard PRIVATE -s LINKER:--gc-sections,--as-needed)
endif()

set(guard_source "${CMAKE_CURRENT_BINARY_DIR}/guard_bytes.cpp")
add_custom_command(
  OUTPUT "${guard_source}"
  DEPENDS guard embed_guard.cmake
  VERBATIM
  COMMAND
    "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:guard>" "-DSOURCE=${guard_source}" -P
    "${CMAKE_CURRENT_SOURCE_DIR}/embed_guard.cmake"
)
add_library(guard_bytes STATIC "${guard_source}")
set_target_properties(guard_bytes PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
# Only the last link waits for it.
target_link_libraries(provision INTERFACE guard_bytes)
