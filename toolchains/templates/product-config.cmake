# For a find_package() of @TITLE@ in a project that has no finder of its own.
include("${CMAKE_CURRENT_LIST_DIR}/../../cuda-provision/Find@PACKAGE@.cmake")
