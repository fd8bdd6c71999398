# Lets a target that names the toolkit's folders be exported. CMake refuses a folder in the source
# tree, where the prefix is, and it would be useless on another machine. Projects that import the
# target get the folders of their own toolkit.
function(_cuda_provision_make_exportable target)
  _cuda_provision_get(ROOT FOLDER)
  if(NOT ROOT STREQUAL FOLDER)
    return()
  endif()
  foreach(
    property
    IN
    ITEMS INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES INTERFACE_LINK_DIRECTORIES
  )
    get_property(entries TARGET ${target} PROPERTY ${property})
    # @PREFIX@ marks each mention of the prefix that would reach the exported file, and @KEPT@ each
    # that would not.
    string(REPLACE "${ROOT}" "@PREFIX@" marked "${entries}")
    while(marked MATCHES "(\\$<BUILD_INTERFACE:[^$>]*)@PREFIX@")
      string(REPLACE "${CMAKE_MATCH_0}" "${CMAKE_MATCH_1}@KEPT@" marked "${marked}")
    endwhile()
    if(marked MATCHES "@PREFIX@")
      while(marked MATCHES "(\\$<INSTALL_INTERFACE:[^$>]*)@PREFIX@[^;>]*")
        string(REPLACE "${CMAKE_MATCH_0}" "${CMAKE_MATCH_1}" marked "${marked}")
      endwhile()
      string(REGEX REPLACE "@PREFIX@([^;>]*)" "$<BUILD_INTERFACE:@KEPT@\\1>" marked "${marked}")
      string(REPLACE "@KEPT@" "${ROOT}" rewritten "${marked}")
      string(REPLACE "SYSTEM_" "" of_toolkit ${property})
      set_property(
        TARGET ${target}
        PROPERTY
          ${property}
            "${rewritten}"
            "$<INSTALL_INTERFACE:$<$<TARGET_EXISTS:CUDA::toolkit>:$<TARGET_PROPERTY:CUDA::toolkit,${of_toolkit}>>>"
      )
    endif()
  endforeach()
endfunction()
