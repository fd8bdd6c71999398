# cuda_provision_install_finders(DESTINATION <folder> [COMPONENT <install component>])
#
# Installs a finder, such as FindCUDNN.cmake, for each product of the pin. A library's package file
# uses them, so that those who import it need neither a pin nor cuda-provision.
function(cuda_provision_install_finders)
  cmake_parse_arguments(arg "" "DESTINATION;COMPONENT" "" ${ARGN})
  _cuda_provision_get(FOLDER PRODUCTS)
  if(NOT FOLDER OR NOT arg_DESTINATION OR arg_UNPARSED_ARGUMENTS)
    _cuda_provision_fail(
      "wrong use of cuda_provision_install_finders()"
      "it comes after cuda_provision(), and takes DESTINATION, and perhaps COMPONENT"
      "write it as in cuda_provision_install_finders(DESTINATION lib/cmake/mylib)"
    )
  endif()
  set(component "")
  if(arg_COMPONENT)
    set(component COMPONENT "${arg_COMPONENT}")
  endif()
  foreach(product IN LISTS PRODUCTS)
    string(TOUPPER "${product}" package)
    install(
      FILES "${FOLDER}/share/cuda-provision/Find${package}.cmake"
      DESTINATION "${arg_DESTINATION}"
      ${component}
    )
  endforeach()
endfunction()
