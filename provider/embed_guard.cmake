# Run at build time: writes the SOURCE file that holds the bytes of PROGRAM.
file(READ "${PROGRAM}" bytes HEX)
string(
  REGEX REPLACE "(................................................................)"
  "\\1\n"
  bytes
  "${bytes}"
)
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(
  WRITE "${SOURCE}"
  "#include <string_view>
namespace provision {
static const unsigned char bytes[] = {${bytes}};
std::string_view guard_bytes() { return {reinterpret_cast<const char*>(bytes), sizeof bytes}; }
}
"
)
