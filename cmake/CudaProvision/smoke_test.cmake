# cuda_provision_add_smoke_test([NAME <test>])
#
# Adds a CTest test (default name: cuda_provision_smoke) that runs the full smoke test on every
# GPU. With no GPU it is reported as skipped.
function(cuda_provision_add_smoke_test)
  cmake_parse_arguments(arg "" "NAME" "" ${ARGN})
  _cuda_provision_get(FOLDER HELPER)
  if(NOT FOLDER OR arg_UNPARSED_ARGUMENTS)
    _cuda_provision_fail(
      "wrong use of cuda_provision_add_smoke_test()"
      "it comes after cuda_provision(), and takes only NAME"
      "write cuda_provision_add_smoke_test()"
    )
  endif()
  if(NOT HELPER)
    _cuda_provision_find_helper("" HELPER)
  endif()
  if(NOT arg_NAME)
    set(arg_NAME cuda_provision_smoke)
  endif()
  set(store "")
  if(CUDA_PROVISION_CACHE)
    _cuda_provision_store(folder)
    set(store "--cache=${folder}")
  endif()
  cmake_path(GET FOLDER PARENT_PATH prefixes)
  add_test(
    NAME "${arg_NAME}"
    COMMAND "${HELPER}" smoke "--root=${FOLDER}" "--prefix=${prefixes}" --skip-status=77 ${store}
  )
  set_tests_properties("${arg_NAME}" PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
