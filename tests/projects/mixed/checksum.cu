#include <zlib.h>

#include <string>

std::string checksum(const std::string& text) {
  return std::to_string(crc32(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}
