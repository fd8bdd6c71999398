# Creates the imported targets of products, such as CUDNN::cudnn. A project may create one itself,
# and CMake allows only one target of a name. So ours is created when configure ends, which is early
# enough for linking. If a CMake file inspects the target or uses it in a try_compile, it is
# created before that file runs, unless the project has its own.

# Creates a target for those library files, unless one of that name exists.
function(_cuda_provision_add_imported_target name files)
  _cuda_provision_get(INCLUDE)
  if(NOT TARGET ${name})
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    set_target_properties(
      ${name}
      PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${INCLUDE}" INTERFACE_LINK_LIBRARIES "${files}"
    )
  endif()
endfunction()

# Sets `result` to the link items of a static product. Its archives need each other and register
# themselves at start-up, so each is linked whole.
function(_cuda_provision_static_product_files product result)
  _cuda_provision_get(LIBRARIES LIBRARY_${product} STATIC_OF_${product})
  _cuda_provision_glob_literal("${LIBRARIES}" folder)
  file(GLOB own "${folder}/lib${LIBRARY_${product}}*_static*.a")
  list(TRANSFORM STATIC_OF_${product} APPEND "*_static*.a" OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns PREPEND "${folder}/lib")
  file(GLOB needed ${patterns} "${folder}/libculibos.a" "${folder}/libcudart_static.a")
  list(REMOVE_ITEM needed ${own})
  # A package may have each archive under a second name.
  set(files "")
  foreach(file IN LISTS own)
    file(REAL_PATH "${file}" file)
    list(APPEND files "${file}")
  endforeach()
  list(REMOVE_DUPLICATES files)
  set(
    ${result}
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,${files}>;$<LINK_GROUP:RESCAN,${needed}>;dl;pthread;rt"
    PARENT_SCOPE
  )
endfunction()

# Creates the product's target, and its _static one if the pin has that.
function(_cuda_provision_add_product_target product)
  _cuda_provision_get(LIBRARIES SYSTEM LINKS_OF_${product} STATIC_OF_${product})
  string(TOUPPER "${product}" namespace)
  set(files "")
  foreach(library IN LISTS LINKS_OF_${product})
    if(SYSTEM STREQUAL "Windows")
      list(APPEND files "${LIBRARIES}/${library}.lib")
    else()
      list(APPEND files "${LIBRARIES}/lib${library}.so")
    endif()
  endforeach()
  _cuda_provision_add_imported_target(${namespace}::${product} "${files}")
  if(STATIC_OF_${product} AND NOT SYSTEM STREQUAL "Windows")
    _cuda_provision_static_product_files(${product} files)
    _cuda_provision_add_imported_target(${namespace}::${product}_static "${files}")
  endif()
endfunction()

# Reads a CMake file, in lower case and without comments.
function(_cuda_provision_read_code file result)
  set(text "")
  if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
    file(READ "${file}" text)
  endif()
  string(TOLOWER "${text}" text)
  string(REGEX REPLACE "(^|\n)[ \t]*#[^\n]*" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether a file in the source tree creates the product's target without first
# checking that it does not exist.
function(_cuda_provision_project_makes_target product result)
  get_property(is_known GLOBAL PROPERTY _CUDA_PROVISION_MAKES_${product} SET)
  if(NOT is_known)
    _cuda_provision_set(MAKES_${product} OFF)
    _cuda_provision_glob_literal("${CMAKE_SOURCE_DIR}" pattern)
    file(GLOB_RECURSE files RELATIVE "${CMAKE_SOURCE_DIR}" "${pattern}/*.cmake" "${pattern}/CMakeLists.txt")
    list(FILTER files EXCLUDE REGEX "(^|/)(CMakeFiles|share/cuda-provision)/")
    foreach(file IN LISTS files)
      _cuda_provision_read_code("${CMAKE_SOURCE_DIR}/${file}" code)
      if(
        code MATCHES "add_library *\\([ \t\n\"]*${product}::(${product}[ \t\n\"]|[$])"
        AND NOT code MATCHES "not[ \t(]+target[ \t\"]+${product}::(${product}[ \t)\"]|[$])"
      )
        _cuda_provision_set(MAKES_${product} ON)
        break()
      endif()
    endforeach()
  endif()
  _cuda_provision_get(MAKES_${product})
  set(${result} ${MAKES_${product}} PARENT_SCOPE)
endfunction()

# Creates the targets that this file is about to need for more than linking.
function(_cuda_provision_add_targets_wanted_by file)
  _cuda_provision_get(PRODUCTS)
  if(NOT PRODUCTS)
    return()
  endif()
  _cuda_provision_read_code("${file}" code)
  if(NOT code MATCHES "try_(compile|run)|cmake_required_libraries")
    string(REGEX REPLACE "link_libraries *\\([^)]*\\)" "" code "${code}")
  endif()
  foreach(product IN LISTS PRODUCTS)
    # A Find module outside the source tree may be about to create it.
    set(
      may_define_target
      "add_library *\\([ \t\n\"]*${product}::|(find_package|find_dependency|fetchcontent_declare) *\\( *${product}"
    )
    if(code MATCHES "${product}::" AND NOT code MATCHES "${may_define_target}")
      _cuda_provision_project_makes_target(${product} has_its_own)
      if(NOT has_its_own)
        _cuda_provision_add_product_target(${product})
      endif()
    endif()
  endforeach()
endfunction()

# Creates the targets of all products that do not have one yet.
function(_cuda_provision_add_remaining_product_targets)
  _cuda_provision_get(PRODUCTS)
  foreach(product IN LISTS PRODUCTS)
    _cuda_provision_add_product_target(${product})
  endforeach()
endfunction()
