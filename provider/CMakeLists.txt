include(dependencies.cmake)
include(resources.cmake)

# Every user's first configure builds this, so it is built in a few large units, and only the
# code that touches every byte or every file is optimised.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(
  unit_storage
  base
  unpack
  fetch
  store
  prefix
  external
  user_files
)
set(unit_sources catalog source lock host)
set(unit_scan scan)
set(unit_flow gpu emit flow cli)

if(WIN32)
  set(not_here "_posix")
else()
  set(not_here "_windows")
endif()

# What the helper shares with the guard, which starts for every step of a build and so links to
# no library but the system's own.
file(GLOB core_sources CONFIGURE_DEPENDS guard/*.cpp base/os_*.cpp base/process*.cpp)
list(FILTER core_sources EXCLUDE REGEX "(${not_here}|guard/main)\\.cpp$")
foreach(
  name
  IN
  ITEMS blob elf files pe report text version
)
  list(APPEND core_sources "${CMAKE_CURRENT_SOURCE_DIR}/base/${name}.cpp")
endforeach()
add_library(provision_core STATIC ${core_sources})
set_source_files_properties(${core_sources} PROPERTIES UNITY_GROUP core)

add_library(provision STATIC "${resources_source}")
foreach(unit IN ITEMS storage sources scan flow)
  foreach(folder IN LISTS unit_${unit})
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "(${not_here}|cli/main)\\.cpp$")
    list(REMOVE_ITEM sources ${core_sources})
    target_sources(provision PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endforeach()
# Each of these includes a large header that nothing else should see.
set_source_files_properties(cli/parse.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(
  base/hash_windows.cpp
  base/os_windows.cpp
  base/process_windows.cpp
  base/http.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${WIN32}"
)
set_target_properties(
  provision
  provision_core
  PROPERTIES UNITY_BUILD_MODE GROUP COMPILE_WARNING_AS_ERROR ${CUDA_PROVISION_WERROR}
)

target_include_directories(provision_core PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(
  provision_core
  PUBLIC "PROVISION_VERSION=\"${PROJECT_VERSION}\"" $<$<PLATFORM_ID:Windows>:NOMINMAX _CRT_SECURE_NO_WARNINGS>
)
target_link_libraries(provision_core PUBLIC provision_headers)
target_link_libraries(provision PUBLIC provision_core provision_dependencies)
if(MSVC)
  target_compile_options(provision_core PUBLIC /W4 /utf-8 /bigobj)
else()
  target_compile_options(
    provision_core
    PUBLIC -Wall -Wextra -Wshadow $<$<CONFIG:>:-O1>
    PRIVATE -ffunction-sections -fdata-sections
  )
endif()

# Gives a Windows program UTF-8 arguments and long paths.
function(add_windows_manifest target)
  if(MSVC)
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/base/windows.manifest")
  elseif(WIN32)
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/base/windows.rc")
  endif()
endfunction()

include(guard.cmake)

add_executable(cuda-provision cli/main.cpp)
target_link_libraries(cuda-provision PRIVATE provision)
set(CUDA_PROVISION_LINK_FLAGS "" CACHE STRING "More flags for the helper's link")
set_target_properties(cuda-provision PROPERTIES LINK_FLAGS "${CUDA_PROVISION_LINK_FLAGS}")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Libraries from a private folder are found before LD_LIBRARY_PATH's, and so are those they need.
  target_link_options(cuda-provision PRIVATE LINKER:--disable-new-dtags)
endif()
add_windows_manifest(cuda-provision)
