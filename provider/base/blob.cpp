#include "base/blob.hpp"

namespace provision {

std::string Blob::read(uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  size_t filled = 0;
  while (filled < count) {
    const size_t got = read_at(offset + filled, std::span(bytes).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

void Blob::for_each_chunk(const std::function<void(std::string_view)>& use) {
  std::string buffer(size_t{128} << 10, '\0');
  uint64_t offset = 0;
  while (const size_t got = read_at(offset, buffer)) {
    use({buffer.data(), got});
    offset += got;
  }
}

}  // namespace provision
