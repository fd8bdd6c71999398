# vcpkg builds its ports in the environment of this configure, and so with the pin. But it would
# reuse a cached port whichever CUDA had built it. So each triplet is wrapped in one that adds the
# pin to the cache key of the port `cuda`, and thereby of all ports that depend on it.
function(_cuda_provision_wrap_vcpkg_triplets)
  _cuda_provision_get(FOLDER)
  foreach(
    toolchain
    IN
    ITEMS "${CUDA_PROVISION_CHAIN_TOOLCHAIN}" "${CMAKE_TOOLCHAIN_FILE}" "$ENV{CMAKE_TOOLCHAIN_FILE}"
  )
    if(toolchain MATCHES "^(.*)/scripts/buildsystems/vcpkg\\.cmake$")
      set(root "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  if(NOT DEFINED root OR NOT EXISTS "${root}/triplets")
    return()
  endif()
  set(wrappers "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-provision-triplets")
  list(REMOVE_ITEM VCPKG_OVERLAY_TRIPLETS "${wrappers}")
  cmake_path(CONVERT "$ENV{VCPKG_OVERLAY_TRIPLETS}" TO_CMAKE_PATH_LIST from_environment)
  set(seen "")
  foreach(
    folder
    IN
    LISTS VCPKG_OVERLAY_TRIPLETS from_environment
    ITEMS "${root}/triplets" "${root}/triplets/community"
  )
    get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    _cuda_provision_glob_literal("${folder}" pattern)
    file(GLOB triplets RELATIVE "${folder}" "${pattern}/*.cmake")
    list(REMOVE_ITEM triplets ${seen})
    foreach(name IN LISTS triplets)
      # Keep the path out of the wrapper, because vcpkg hashes its contents.
      file(SHA256 "${folder}/${name}" hash)
      file(WRITE "${wrappers}/${name}.path" "${folder}/${name}")
      file(
        CONFIGURE
        OUTPUT "${wrappers}/${name}"
        @ONLY
        CONTENT
          [[
# Wraps the triplet with the SHA-256 @hash@.
file(READ "${CMAKE_CURRENT_LIST_FILE}.path" _cuda_provision_triplet)
include("${_cuda_provision_triplet}")
if(PORT STREQUAL "cuda")
  list(APPEND VCPKG_ENV_PASSTHROUGH CUDA_PROVISION_PIN)
endif()
]]
      )
    endforeach()
    list(APPEND seen ${triplets})
  endforeach()
  cmake_path(GET FOLDER FILENAME pin)
  set(ENV{CUDA_PROVISION_PIN} "${pin}")
  set(
    VCPKG_OVERLAY_TRIPLETS
    "${wrappers}"
    ${VCPKG_OVERLAY_TRIPLETS}
    CACHE STRING
    "vcpkg's overlay triplets"
    FORCE
  )
endfunction()
