#include "base/byte_ranges.hpp"

#include "base/bad_archive.hpp"

namespace provision {

uint64_t bytes_in_all(const ByteRanges& ranges) {
  uint64_t bytes = 0;
  for (const ByteRange& range : ranges) bytes += range.size();
  return bytes;
}

ByteRange range_in_file(const ByteRanges& ranges, uint64_t offset) {
  for (const ByteRange& range : ranges) {
    if (offset < range.size()) return {range.from + offset, range.until};
    offset -= range.size();
  }
  return {};
}

size_t SparseBlob::read_at(uint64_t offset, std::span<char> into) {
  uint64_t before = 0;
  for (const ByteRange& range : ranges_) {
    if (offset < range.from)
      throw BadArchive("cannot unpack", "it needs bytes that are outside the ranges", "");
    if (offset < range.until) {
      return joined_.read_at(before + offset - range.from,
                             into.first(std::min<uint64_t>(into.size(), range.until - offset)));
    }
    before += range.size();
  }
  return 0;
}

size_t JoinedBlob::read_at(uint64_t offset, std::span<char> into) {
  const ByteRange range = range_in_file(ranges_, offset);
  if (range.size() == 0) return 0;
  return file_.read_at(range.from, into.first(std::min<uint64_t>(into.size(), range.size())));
}

}  // namespace provision
