# A build has one toolkit. A later call is accepted only if the existing pin has everything that it
# asks for. The prefix's toolchain file lists what the pin provides.
function(_cuda_provision_check_second_call caller version components)
  _cuda_provision_get(FOLDER TITLE PROVIDED CALLER)
  if(NOT CALLER)
    set(CALLER "${FOLDER}/toolchain.cmake")
  endif()
  set(unmet "")
  string(TOLOWER "cuda=${version}" word)
  if(NOT word IN_LIST PROVIDED)
    list(APPEND unmet "VERSION ${version}")
  endif()
  string(REGEX MATCHALL "[^,; ]+" components "${components}")
  foreach(component IN LISTS components)
    string(TOLOWER "${component}" word)
    if(NOT word IN_LIST PROVIDED)
      list(APPEND unmet "${component}")
    endif()
  endforeach()
  if(unmet)
    list(JOIN unmet ", " unmet)
    _cuda_provision_fail(
      "two calls ask for different toolkits"
      "${CALLER} pinned ${TITLE}, and ${caller} asks for ${unmet}"
      "make the first call cover both; a build has one toolkit"
    )
  endif()
endfunction()

# Fails if CUDA is already enabled with another compiler than `nvcc`.
function(_cuda_provision_check_enabled_compiler caller nvcc)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CUDA" IN_LIST languages AND NOT CMAKE_CUDA_COMPILER STREQUAL nvcc)
    _cuda_provision_fail(
      "cuda_provision() in ${caller} comes too late"
      "CUDA is already enabled, by the project ${CMAKE_PROJECT_NAME} in ${CMAKE_SOURCE_DIR}/CMakeLists.txt or a folder of it, with ${CMAKE_CUDA_COMPILER}"
      "call it before project(... CUDA) or enable_language(CUDA)"
    )
  endif()
endfunction()
