# Sets the default GPU architectures. The project's own choice wins, wherever it is made. Our list
# only replaces nvcc's default, so it is not defined until CUDA is enabled.

# Sets `result` to whether the flags choose architectures themselves, or ask for an output that can
# hold only one.
function(_cuda_provision_names_architecture flags result)
  set(
    choice
    "(arch|gpu-architecture|cuda-gpu-arch|offload-arch|gencode|generate-code)[ ;=]+\"?(arch=|code=|sm_|compute_|lto_|all|native)"
  )
  set(${result} OFF PARENT_SCOPE)
  if(" ${flags} " MATCHES "[ ;:(\"]--?(${choice}|(ptx|cubin|optix-ir)[ ;>])")
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# Runs at the call. ARCHITECTURES in the request is an explicit choice, so it is defined at once.
function(_cuda_provision_prepare_architectures)
  _cuda_provision_get(ARCHITECTURES DEFAULT_ARCHITECTURES ARCHITECTURES_FROM)
  _cuda_provision_users_value(CMAKE_CUDA_ARCHITECTURES theirs)
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(theirs STREQUAL "" AND "${help}" MATCHES "^(The default of cuda-provision|CUDA architectures)$")
    unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  endif()
  if(
    ARCHITECTURES_FROM STREQUAL "argument"
    OR
      (
        NOT ARCHITECTURES_FROM
        AND NOT ARCHITECTURES STREQUAL DEFAULT_ARCHITECTURES
        AND "$ENV{CUDAARCHS}" STREQUAL ""
      )
  )
    _cuda_provision_default(CMAKE_CUDA_ARCHITECTURES "${ARCHITECTURES}")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    _cuda_provision_replace_nvccs_architectures()
  else()
    variable_watch(CMAKE_CUDA_COMPILER_ID _cuda_provision_on_cuda_detection)
    variable_watch(CMAKE_CUDA_COMPILER_LOADED _cuda_provision_on_cuda_loaded)
  endif()
endfunction()

# A variable_watch callback. CMake identifies the compiler before it fills in that compiler's
# default, so this sees whether the project chose.
function(_cuda_provision_on_cuda_detection variable access value file)
  if(access STREQUAL "MODIFIED_ACCESS" AND NOT file MATCHES "/CMakeCUDACompiler[.]cmake$")
    string(COMPARE EQUAL "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}" "" unchosen)
    _cuda_provision_set(DETECTED_WITHOUT_ARCHITECTURES ${unchosen})
  endif()
endfunction()

# A variable_watch callback, for the moment when CUDA has been enabled.
function(_cuda_provision_on_cuda_loaded variable access)
  _cuda_provision_get(SAW_CUDA_LOADED)
  if(access STREQUAL "MODIFIED_ACCESS" AND NOT SAW_CUDA_LOADED)
    _cuda_provision_set(SAW_CUDA_LOADED ON)
    _cuda_provision_replace_nvccs_architectures()
  endif()
endfunction()

# Replaces nvcc's default architectures with ours, unless the project has chosen.
function(_cuda_provision_replace_nvccs_architectures)
  _cuda_provision_get(DEFAULT_ARCHITECTURES DETECTED_WITHOUT_ARCHITECTURES)
  if(DETECTED_WITHOUT_ARCHITECTURES)
    set(_CUDA_PROVISION_NVCCS_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
  elseif(NOT "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    return()
  endif()
  _cuda_provision_names_architecture("${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}" has_flag)
  if(has_flag AND _CUDA_PROVISION_NVCCS_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES "${_CUDA_PROVISION_NVCCS_ARCHITECTURES}" CACHE STRING "CUDA architectures")
    return()
  endif()
  # With the old behaviour of CMP0104, CMake defines no default, and the project may still test for
  # that.
  if(NOT DEFINED _CUDA_PROVISION_NVCCS_ARCHITECTURES OR _CUDA_PROVISION_NVCCS_ARCHITECTURES)
    set(
      CMAKE_CUDA_ARCHITECTURES
      "${DEFAULT_ARCHITECTURES}"
      CACHE STRING
      "The default of cuda-provision"
      FORCE
    )
    set(_CUDA_PROVISION_DEFAULT_CMAKE_CUDA_ARCHITECTURES "${DEFAULT_ARCHITECTURES}" CACHE INTERNAL "")
    _cuda_provision_set(REPLACED_ARCHITECTURES ON)
    variable_watch(CMAKE_CUDA_FLAGS _cuda_provision_on_cuda_flags)
  endif()
endfunction()

# A variable_watch callback. It withdraws our default as soon as the project's flags choose, because
# the project's own compile checks run before configure ends.
function(_cuda_provision_on_cuda_flags variable access)
  if(access STREQUAL "MODIFIED_ACCESS" AND _CUDA_PROVISION_NVCCS_ARCHITECTURES)
    _cuda_provision_get(DEFAULT_ARCHITECTURES)
    _cuda_provision_names_architecture("${CMAKE_CUDA_FLAGS}" has_flag)
    if(has_flag AND CMAKE_CUDA_ARCHITECTURES STREQUAL DEFAULT_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES "${_CUDA_PROVISION_NVCCS_ARCHITECTURES}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Sets `result` to the compile options that these libraries pass on to targets that link to them.
function(_cuda_provision_inherited_options libraries result)
  set(all "")
  string(REGEX MATCHALL "[^$<>:,;]+(::[^$<>:,;]+)*" names "${libraries}")
  foreach(name IN LISTS names)
    get_property(visited GLOBAL PROPERTY _CUDA_PROVISION_OPTIONS_${name} SET)
    if(TARGET "${name}" AND NOT visited)
      _cuda_provision_set(OPTIONS_${name} "")
      get_property(options TARGET ${name} PROPERTY INTERFACE_COMPILE_OPTIONS)
      get_property(further TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(FILTER further EXCLUDE REGEX "^\\$<LINK_ONLY:")
      _cuda_provision_inherited_options("${further}" more)
      list(APPEND options ${more})
      list(REMOVE_DUPLICATES options)
      _cuda_provision_set(OPTIONS_${name} "${options}")
    endif()
    get_property(options GLOBAL PROPERTY _CUDA_PROVISION_OPTIONS_${name})
    list(APPEND all ${options})
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# Sets `result` to a directory's CUDA flags. CMake does not expose those of add_definitions(), so
# they are read from the source text.
function(_cuda_provision_folders_cuda_flags folder result)
  set(flags "")
  string(TOUPPER ";${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" configurations)
  string(REPLACE ";" ";CMAKE_CUDA_FLAGS_" variables "CMAKE_CUDA_FLAGS${configurations}")
  foreach(name IN LISTS variables)
    get_directory_property(more DIRECTORY "${folder}" DEFINITION ${name})
    string(APPEND flags " ${more}")
  endforeach()
  while(folder)
    get_directory_property(source DIRECTORY "${folder}" SOURCE_DIR)
    file(STRINGS "${source}/CMakeLists.txt" more REGEX "^[ \t]*(add_definitions|ADD_DEFINITIONS)")
    string(APPEND flags " ${more}")
    get_directory_property(folder DIRECTORY "${folder}" PARENT_DIRECTORY)
  endwhile()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether any flag that reaches the target chooses architectures.
function(_cuda_provision_has_architecture_flag target result)
  get_property(folder TARGET ${target} PROPERTY BINARY_DIR)
  _cuda_provision_folders_cuda_flags("${folder}" flags)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  _cuda_provision_inherited_options("${libraries}" more)
  string(APPEND flags " ${more}")
  get_property(source_folder TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^$>]*[.]cu$")
  foreach(property IN ITEMS COMPILE_OPTIONS COMPILE_FLAGS)
    get_property(more TARGET ${target} PROPERTY ${property})
    string(APPEND flags " ${more}")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${source_folder}")
      if(EXISTS "${source}")
        get_source_file_property(more "${source}" TARGET_DIRECTORY ${target} ${property})
        string(APPEND flags " ${more}")
      endif()
    endforeach()
  endforeach()
  foreach(output IN ITEMS PTX CUBIN OPTIX)
    get_property(is_wanted TARGET ${target} PROPERTY CUDA_${output}_COMPILATION)
    if(is_wanted)
      string(APPEND flags " -ptx")
    endif()
  endforeach()
  _cuda_provision_names_architecture("${flags}" has_flag)
  set(${result} ${has_flag} PARENT_SCOPE)
endfunction()

# A project may also choose with nvcc's own flags. Such a target gets the value that it would have
# without cuda-provision.
function(_cuda_provision_finish_architectures target)
  _cuda_provision_get(DEFAULT_ARCHITECTURES REPLACED_ARCHITECTURES)
  get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  if(
    NOT "${architectures}" STREQUAL ""
    AND NOT (REPLACED_ARCHITECTURES AND architectures STREQUAL DEFAULT_ARCHITECTURES)
  )
    return()
  endif()
  _cuda_provision_has_architecture_flag(${target} has_flag)
  if(NOT has_flag)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${DEFAULT_ARCHITECTURES}")
    # nvcc warns about the oldest architecture in our list, which the project did not ask for.
    target_compile_options(
      ${target}
      PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Wno-deprecated-gpu-targets>"
    )
  elseif(_CUDA_PROVISION_NVCCS_ARCHITECTURES)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${_CUDA_PROVISION_NVCCS_ARCHITECTURES}")
  elseif(architectures)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES OFF)
  endif()
endfunction()

# Marks what the project put in the cache after the call, so that the next configure does not
# mistake it for the user's request.
function(_cuda_provision_note_projects_architectures)
  _cuda_provision_get(ARCHITECTURES_FROM)
  if(ARCHITECTURES_FROM MATCHES "^(argument|project)$" AND DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    set(_CUDA_PROVISION_DEFAULT_CMAKE_CUDA_ARCHITECTURES "$CACHE{CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
  elseif(ARCHITECTURES_FROM STREQUAL "user")
    unset(_CUDA_PROVISION_DEFAULT_CMAKE_CUDA_ARCHITECTURES CACHE)
  endif()
endfunction()
