# cmake --install, and CPack's .deb and relocatable .tar.gz.

# share/<name>/cmake is among the few places that find_package searches before project().
set(home share/CudaProvision)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(
  CudaProvisionConfigVersion.cmake
  COMPATIBILITY SameMajorVersion
  ARCH_INDEPENDENT
)

install(TARGETS cuda-provision RUNTIME DESTINATION bin)
install(
  DIRECTORY cmake meson toolchains
  DESTINATION ${home}
  PATTERN templates EXCLUDE
  PATTERN "build_*.cmake" EXCLUDE
  PATTERN __pycache__ EXCLUDE
)
install(FILES VERSION meson.build meson_options.txt DESTINATION ${home})
install(FILES "${PROJECT_BINARY_DIR}/CudaProvisionConfigVersion.cmake" DESTINATION ${home}/cmake)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/cuda-provision)
install(DIRECTORY docs DESTINATION share/doc/cuda-provision)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(
  CPACK_PACKAGE_FILE_NAME
  "cuda-provision-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
)
set(CPACK_PACKAGE_CONTACT "The cuda-provision project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, cmake (>= 3.24), g++")
include(CPack)
