# Checks the arguments of cuda_provision(), and turns them into flags of the helper. These functions
# read the arg_* variables of their caller.

# Fails on the first of `words`, if there is one, and suggests the keyword that was probably meant.
function(_cuda_provision_refuse_arguments keywords words)
  foreach(word IN LISTS words)
    string(TOUPPER "${word}" upper)
    string(SUBSTRING "${upper}" 0 3 start)
    string(REGEX MATCH "...$" end "${upper}")
    set(hint "correct it, or take it out")
    foreach(keyword IN LISTS keywords)
      string(FIND "${keyword}" "${start}" at_start)
      string(FIND "${keyword};" "${end};" at_end)
      if(at_start EQUAL 0 AND (at_end GREATER -1 OR NOT hint MATCHES "^did"))
        set(hint "did you mean ${keyword}?")
      endif()
    endforeach()
    list(JOIN keywords ", " known)
    _cuda_provision_fail("cuda_provision() does not know '${word}'" "its arguments are ${known}" "${hint}")
  endforeach()
endfunction()

# Fails on an unknown keyword, or one without a value. The parameters list the keywords that take
# one value and those that take several.
function(_cuda_provision_check_arguments single multiple)
  # A mistyped keyword after a list would otherwise be taken as one of its values.
  set(strays ${arg_COMPONENTS} ${arg_ARCHITECTURES} ${arg_SOURCES})
  list(FILTER strays INCLUDE REGEX "^(VER|CUDN|HOST|SMO|PLA|PRE|LOC|COM|ARC|SOU)[A-Z_]*$")
  list(APPEND strays ${arg_UNPARSED_ARGUMENTS})
  _cuda_provision_refuse_arguments("${single};${multiple}" "${strays}")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES ${multiple})
  if(arg_KEYWORDS_MISSING_VALUES OR NOT DEFINED arg_VERSION)
    list(APPEND arg_KEYWORDS_MISSING_VALUES VERSION)
    list(GET arg_KEYWORDS_MISSING_VALUES 0 keyword)
    _cuda_provision_fail(
      "cuda_provision() has no value for ${keyword}"
      "it is missing, or its variable is empty"
      "write it as in cuda_provision(VERSION 11.8 CUDNN 8.9)"
    )
  endif()
endfunction()

# Records the call's arguments, so that an error can offer a corrected call to paste.
function(_cuda_provision_note_call keywords)
  set(words "")
  list(REMOVE_ITEM keywords COMPONENTS)
  foreach(keyword IN LISTS keywords)
    if(DEFINED arg_${keyword})
      string(REGEX REPLACE "([\\\"$])" "\\\\\\1" values "${arg_${keyword}}")
      list(TRANSFORM values REPLACE ".+" "\"\\0\"" REGEX "[^A-Za-z0-9_./=+-]")
      list(APPEND words ${keyword} ${values})
    endif()
  endforeach()
  list(JOIN words " " words)
  string(REGEX MATCHALL "[^,; ]+" components "${arg_COMPONENTS}")
  string(TOLOWER "${components}" components)
  set(is_auto OFF)
  if("auto" IN_LIST components)
    set(is_auto ON)
  endif()
  _cuda_provision_set(
    CALL_ARGUMENTS
    "${words}"
    CALL_COMPONENTS
    "${components}"
    IS_AUTO
    ${is_auto}
  )
endfunction()

# Sets `result` to the helper's flags that limit it to the toolsets that a Visual Studio generator
# can use.
function(_cuda_provision_visual_studio_flags result)
  set(flags "")
  if(CMAKE_GENERATOR MATCHES "^Visual Studio ([0-9]+)")
    list(APPEND flags "--vs-version=${CMAKE_MATCH_1}")
    if(CMAKE_GENERATOR_INSTANCE MATCHES "^([^,=]+)(,|$)")
      list(APPEND flags "--vs-instance=${CMAKE_MATCH_1}")
    endif()
    if(CMAKE_GENERATOR_TOOLSET MATCHES "version=([0-9.]+)")
      list(APPEND flags "--vs-toolset=${CMAKE_MATCH_1}")
    elseif(CMAKE_GENERATOR_TOOLSET MATCHES "^(v[0-9]+)")
      list(APPEND flags "--vs-toolset=${CMAKE_MATCH_1}")
    endif()
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Lets the user's CMAKE_CUDA_ARCHITECTURES and CMAKE_CUDA_HOST_COMPILER override the arguments.
macro(_cuda_provision_override_arguments)
  _cuda_provision_users_value(CMAKE_CUDA_ARCHITECTURES architectures)
  if(architectures STREQUAL "")
    set(architectures "$ENV{CUDAARCHS}")
  endif()
  _cuda_provision_users_value(CMAKE_CUDA_HOST_COMPILER host_compiler)
  if(NOT architectures STREQUAL "")
    _cuda_provision_set(ARCHITECTURES_FROM user)
  elseif(arg_ARCHITECTURES)
    _cuda_provision_set(ARCHITECTURES_FROM argument)
  else()
    _cuda_provision_set(ARCHITECTURES_FROM project)
  endif()
  if(architectures)
    set(arg_ARCHITECTURES "${architectures}")
  endif()
  if(host_compiler)
    set(arg_HOST_COMPILER "${host_compiler}")
  endif()
  if(arg_HOST_COMPILER MATCHES "/")
    get_filename_component(arg_HOST_COMPILER "${arg_HOST_COMPILER}" ABSOLUTE)
  endif()
endmacro()

# Sets `result` to the flags for the helper's `install`.
function(_cuda_provision_helper_flags result)
  _cuda_provision_target(target compiler)
  _cuda_provision_setting(USE "" use)
  _cuda_provision_override_arguments()
  set(flags "--cuda=${arg_VERSION}" "--project=${CMAKE_SOURCE_DIR}" "--build-dir=${CMAKE_BINARY_DIR}")
  if(target)
    list(APPEND flags "--target=${target}")
  endif()
  if(compiler)
    list(APPEND flags "--cxx=${compiler}")
  endif()
  _cuda_provision_visual_studio_flags(generator_flags)
  list(APPEND flags ${generator_flags})
  _cuda_provision_named_cuda_compiler(cuda_compiler)
  # A packager may name the nvcc of the toolkit in CUDA_PROVISION_USE.
  if(cuda_compiler AND NOT (use AND cuda_compiler MATCHES "nvcc(\\.exe)?$"))
    list(APPEND flags "--cuda-compiler=${cuda_compiler}")
  endif()
  foreach(
    keyword
    IN
    ITEMS CUDNN COMPONENTS ARCHITECTURES HOST_COMPILER PLATFORM ARCHIVES PREFIX LOCK_FILE
  )
    string(TOLOWER "--${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    string(REPLACE "archives" "archive" flag "${flag}")
    foreach(value IN LISTS arg_${keyword})
      if(keyword MATCHES "^(ARCHIVES|PREFIX|LOCK_FILE)$")
        get_filename_component(value "${value}" ABSOLUTE)
      endif()
      list(APPEND flags "${flag}=${value}")
    endforeach()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
