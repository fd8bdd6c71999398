# The helper's libraries, as the target provision_dependencies. provision_headers has those that
# need no linking.

# CudaProvision/build_helper.cmake knows a failure for want of packages by this file.
set(missing_marker "${PROJECT_BINARY_DIR}/dependencies-missing")
file(TOUCH "${missing_marker}")
find_package(CURL 7.61 REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(LibLZMA REQUIRED)
if(WIN32)
  set(hashes bcrypt)
else()
  find_package(OpenSSL 1.1 REQUIRED COMPONENTS Crypto)
  set(hashes OpenSSL::Crypto)
endif()
find_package(Threads REQUIRED)
# These are used as headers only, so that the helper needs no more at run time than curl does.
add_library(provision_dependencies INTERFACE)
add_library(provision_headers INTERFACE)
foreach(header IN ITEMS nlohmann/json.hpp CLI/CLI.hpp fmt/format.h)
  string(MAKE_C_IDENTIFIER "${header}_DIR" folder)
  find_path(${folder} "${header}" REQUIRED)
  target_include_directories(provision_headers SYSTEM INTERFACE "${${folder}}")
endforeach()
file(REMOVE "${missing_marker}")

# A bare system has no libarchive, and the shared one brings libxml2 and ICU, whose loading takes
# longer than a whole second configure. So the static one is taken where it links.
set(archive LibArchive::LibArchive)
cmake_path(REPLACE_FILENAME LibArchive_LIBRARY libarchive.a OUTPUT_VARIABLE static_archive)
if(LibArchive_LIBRARY STREQUAL static_archive)
  # A released helper: there are only static libraries, and these are what they need.
  set(needed zstd bz2 z)
  if(NOT WIN32)
    list(APPEND needed ssl)
  endif()
  foreach(library IN LISTS needed)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    list(APPEND archive "${${library}_LIBRARY}")
  endforeach()
  if(WIN32)
    list(APPEND archive crypt32 iphlpapi secur32 ws2_32)
    target_compile_definitions(
      provision_dependencies
      INTERFACE CURL_STATICLIB LIBARCHIVE_STATIC LZMA_API_STATIC
    )
  endif()
elseif(NOT WIN32 AND EXISTS "${static_archive}")
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES "${LibArchive_INCLUDE_DIRS}")
  # By soname, as libarchive's package does not bring their development files.
  set(
    CMAKE_REQUIRED_LIBRARIES
    "${static_archive}"
    LibLZMA::LibLZMA
    -l:libnettle.so.8
    -l:libzstd.so.1
    -l:libbz2.so.1.0
    -l:libz.so.1
  )
  check_cxx_source_compiles(
    [[
    #include <archive.h>
    int main() {
      archive* reader = archive_read_new();
      return archive_read_support_format_zip_seekable(reader) + archive_read_support_format_7zip(reader) +
             archive_read_support_format_tar(reader) + archive_read_support_filter_zstd(reader);
    }]]
    CUDA_PROVISION_STATIC_LIBARCHIVE
  )
  if(CUDA_PROVISION_STATIC_LIBARCHIVE)
    set(archive ${CMAKE_REQUIRED_LIBRARIES})
    target_include_directories(provision_dependencies SYSTEM INTERFACE "${LibArchive_INCLUDE_DIRS}")
  endif()
endif()

target_compile_definitions(provision_headers INTERFACE FMT_HEADER_ONLY)
target_link_libraries(provision_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(
  provision_dependencies
  INTERFACE CURL::libcurl ${archive} LibLZMA::LibLZMA ${hashes} Threads::Threads ${CMAKE_DL_LIBS}
)
