# Writes the source file behind base/resource.hpp, and names it in resources_source.

file(
  GLOB resource_files
  CONFIGURE_DEPENDS
  RELATIVE "${PROJECT_SOURCE_DIR}"
  catalog/data/*.json
  */*.cu
  "${PROJECT_SOURCE_DIR}/toolchains/pin/*"
  "${PROJECT_SOURCE_DIR}/toolchains/templates/*"
)

set(arrays "")
set(entries "")
foreach(name IN LISTS resource_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${name}")
  string(MAKE_C_IDENTIFIER "${name}" array)
  # Numbers, because MSVC refuses a string literal of more than 64 KiB.
  file(READ "${PROJECT_SOURCE_DIR}/${name}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND entries "{\"${name}\", {reinterpret_cast<const char*>(${array}), sizeof ${array}}},\n")
endforeach()

set(resources_source "${CMAKE_CURRENT_BINARY_DIR}/resources.cpp")
file(
  CONFIGURE
  OUTPUT "${resources_source}"
  @ONLY
  CONTENT
    [[
#include "base/resource.hpp"
namespace {
@arrays@}
const std::map<std::string_view, std::string_view>& provision::resources() {
  static const std::map<std::string_view, std::string_view> all{
@entries@};
  return all;
}
]]
)
