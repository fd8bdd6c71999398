# Makes CMake's generators on Windows use the MSVC toolset that the helper chose for the pin.

# A Visual Studio generator needs NVIDIA's MSBuild files, and CMake's own error would not say where
# to get them.
function(_cuda_provision_require_msbuild_files)
  _cuda_provision_get(ROOT)
  if(NOT IS_DIRECTORY "${ROOT}/extras/visual_studio_integration/MSBuildExtensions")
    _cuda_provision_fail(
      "cannot use the generator ${CMAKE_GENERATOR} with this toolkit"
      "it lacks NVIDIA's files for MSBuild, which only the source `nvidia` has"
      "use SOURCES nvidia, or the Ninja generator"
    )
  endif()
endfunction()

# Sets `result` to the toolset that MSBuild uses when a project names only `platform`, such as v143.
function(_cuda_provision_default_msvc_toolset instance platform result)
  set(${result} "" PARENT_SCOPE)
  foreach(name IN ITEMS "${platform}.default" default)
    set(file "${instance}/VC/Auxiliary/Build/Microsoft.VCToolsVersion.${name}.txt")
    if(EXISTS "${file}")
      file(STRINGS "${file}" version LIMIT_COUNT 1)
      string(STRIP "${version}" version)
      set(${result} "${version}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Completes the user's -T, `given`, with the pin's toolset. Sets `property` if the version has to
# reach MSBuild as a property instead.
function(_cuda_provision_toolset_specification given result property)
  _cuda_provision_get(ROOT MSVC_INSTANCE MSVC_PLATFORM MSVC_TOOLSET)
  # MSBuild takes nvcc and its rules from this folder. Without it: "No CUDA toolset found".
  string(REPLACE "," ";" fields "${given}")
  list(FILTER fields EXCLUDE REGEX "^(cuda=|$)")
  set(${property} "" PARENT_SCOPE)
  if(MSVC_TOOLSET)
    if(NOT fields MATCHES "^[^=;]+(;|$)")
      list(PREPEND fields ${MSVC_PLATFORM})
    endif()
    _cuda_provision_default_msvc_toolset("${MSVC_INSTANCE}" ${MSVC_PLATFORM} default)
    if(fields MATCHES "(^|;)version=" OR MSVC_TOOLSET STREQUAL default)
    elseif(MSVC_TOOLSET MATCHES "^14[.]4" AND CMAKE_VERSION VERSION_LESS 3.29.7)
      set(${property} "VCToolsVersion=${MSVC_TOOLSET}" PARENT_SCOPE) # it would ask for a v144
    else()
      list(APPEND fields "version=${MSVC_TOOLSET}")
    endif()
  endif()
  list(APPEND fields "cuda=${ROOT}")
  list(JOIN fields "," specification)
  set(${result} "${specification}" PARENT_SCOPE)
endfunction()

# A variable_watch callback, for when CUDA is enabled after it is too late to choose the toolset.
function(_cuda_provision_refuse_cuda_after_project variable access)
  _cuda_provision_fail(
    "cannot enable CUDA with the generator ${CMAKE_GENERATOR}"
    "cuda_provision() came after project(), where this generator has already chosen its CUDA"
    "call it before the first project(), or use the Ninja generator"
  )
endfunction()

# Call it from a function, whose caller gets the variables.
macro(_cuda_provision_set_up_visual_studio)
  if(CMAKE_SYSTEM_LOADED AND NOT CMAKE_VS_PLATFORM_TOOLSET_CUDA_CUSTOM_DIR)
    # A project with no CUDA language can still use the toolkit's libraries.
    variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_provision_refuse_cuda_after_project)
  elseif(NOT CMAKE_SYSTEM_LOADED)
    _cuda_provision_choose_visual_studio_toolset()
  endif()
endmacro()

# Sets the generator's toolset and instance in the scope of the calling function's caller.
macro(_cuda_provision_choose_visual_studio_toolset)
  _cuda_provision_require_msbuild_files()
  _cuda_provision_toolset_specification("${CMAKE_GENERATOR_TOOLSET}" specification property)
  set(CMAKE_GENERATOR_TOOLSET "${specification}" PARENT_SCOPE)
  if(property)
    _cuda_provision_prepend(CMAKE_VS_GLOBALS "${property}")
    _cuda_provision_prepend(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_VS_GLOBALS)
  endif()
  _cuda_provision_get(MSVC_INSTANCE)
  if(MSVC_INSTANCE AND NOT CMAKE_GENERATOR_INSTANCE)
    set(CMAKE_GENERATOR_INSTANCE "${MSVC_INSTANCE}" CACHE INTERNAL "")
  endif()
endmacro()

# Defaults the C and C++ compilers to MSVC. CMake would prefer a MinGW or Clang on PATH, and nvcc
# works with neither.
macro(_cuda_provision_default_to_msvc)
  _cuda_provision_get(HOST_COMPILER MSVC_TOOLSET)
  if(MSVC_TOOLSET AND NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER "${HOST_COMPILER}" CACHE FILEPATH "C compiler")
  endif()
  if(MSVC_TOOLSET AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    set(CMAKE_CXX_COMPILER "${HOST_COMPILER}" CACHE FILEPATH "CXX compiler")
  endif()
endmacro()
