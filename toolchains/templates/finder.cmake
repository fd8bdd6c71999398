# Finds @TITLE@ in any installation. It was written by cuda-provision, and does not need it.
#
#   find_package(@PACKAGE@ [version] [REQUIRED])
#
# Set @PACKAGE@_ROOT if it is neither in the CUDA toolkit nor in a folder that CMake searches.
# Results: the target @PACKAGE@::@NAME@, @PACKAGE@_VERSION, @PACKAGE@_INCLUDE_DIRS and @PACKAGE@_LIBRARIES.

find_package(CUDAToolkit QUIET)

function(_@NAME@_search)
  set(roots "")
  foreach(name IN ITEMS @ROOT_VARIABLES@)
    list(APPEND roots ${${name}} $ENV{${name}})
  endforeach()
  find_path(@PACKAGE@_INCLUDE_DIR @HEADER@ HINTS ${roots} ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
  # The library that belongs to those headers comes first.
  get_filename_component(root "${@PACKAGE@_INCLUDE_DIR}" DIRECTORY)
  find_library(@PACKAGE@_LIBRARY @LIBRARY@ HINTS "${root}" ${roots} ${CUDAToolkit_LIBRARY_DIR}
    PATH_SUFFIXES lib64 lib lib/x64)
  mark_as_advanced(@PACKAGE@_INCLUDE_DIR @PACKAGE@_LIBRARY)

  set(libraries "${@PACKAGE@_LIBRARY}")
  get_filename_component(folder "${@PACKAGE@_LIBRARY}" DIRECTORY)
  foreach(name IN ITEMS @LINKED_TOO@)
    find_library(@PACKAGE@_${name}_LIBRARY ${name} PATHS "${folder}" NO_DEFAULT_PATH)
    if(@PACKAGE@_${name}_LIBRARY)
      list(APPEND libraries "${@PACKAGE@_${name}_LIBRARY}")
    endif()
  endforeach()
  set(_@NAME@_libraries "${libraries}" PARENT_SCOPE)

  set(text "")
  foreach(header IN ITEMS @VERSION_HEADERS@)
    if(EXISTS "${@PACKAGE@_INCLUDE_DIR}/${header}")
      file(READ "${@PACKAGE@_INCLUDE_DIR}/${header}" more)
      string(APPEND text "${more}")
    endif()
  endforeach()
  set(numbers "")
  foreach(name IN ITEMS @VERSION_MACROS@)
    if(text MATCHES "define[ \t]+${name}[ \t]+([A-Z_]+)")
      set(name ${CMAKE_MATCH_1})
    endif()
    if(text MATCHES "define[ \t]+${name}[ \t]+([0-9]+)")
      list(APPEND numbers ${CMAKE_MATCH_1})
    endif()
  endforeach()
  string(REPLACE ";" "." version "${numbers}")
  set(@PACKAGE@_VERSION "${version}" PARENT_SCOPE)
endfunction()
_@NAME@_search()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(${CMAKE_FIND_PACKAGE_NAME}
  REQUIRED_VARS @PACKAGE@_LIBRARY @PACKAGE@_INCLUDE_DIR CUDAToolkit_FOUND VERSION_VAR @PACKAGE@_VERSION)

if(${CMAKE_FIND_PACKAGE_NAME}_FOUND)
  set(@PACKAGE@_INCLUDE_DIRS "${@PACKAGE@_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
  set(@PACKAGE@_LIBRARIES @PACKAGE@::@NAME@)
  # For a caller that spells the package's name differently.
  set(${CMAKE_FIND_PACKAGE_NAME}_INCLUDE_DIRS "${@PACKAGE@_INCLUDE_DIRS}")
  set(${CMAKE_FIND_PACKAGE_NAME}_LIBRARIES "${@PACKAGE@_LIBRARIES}")
  if(NOT TARGET @PACKAGE@::@NAME@)
    add_library(@PACKAGE@::@NAME@ INTERFACE IMPORTED)
    set_target_properties(@PACKAGE@::@NAME@ PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${@PACKAGE@_INCLUDE_DIRS}" INTERFACE_LINK_LIBRARIES "${_@NAME@_libraries}")
  endif()
endif()
