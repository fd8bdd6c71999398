// Byte ranges of a file, for partial downloads. The downloaded ranges are stored back to back, and
// these classes convert between that joined form and the original file.

#pragma once

#include <vector>

#include "base/blob.hpp"

namespace provision {

struct ByteRange {
  uint64_t from = 0;
  uint64_t until = 0;  // exclusive

  [[nodiscard]] uint64_t size() const { return until - from; }
  bool operator==(const ByteRange&) const = default;
};

// Sorted by offset, with a gap between any two.
using ByteRanges = std::vector<ByteRange>;

uint64_t bytes_in_all(const ByteRanges& ranges);

// Maps an offset in the joined ranges to the original file. The result runs to the end of the range
// that holds that byte.
ByteRange range_in_file(const ByteRanges& ranges, uint64_t offset);

// Presents the joined ranges at their original offsets. Reading from a gap throws. The last range
// must reach the end of the file.
class SparseBlob : public Blob {
 public:
  SparseBlob(Blob& joined, ByteRanges ranges) : joined_(joined), ranges_(std::move(ranges)) {}

  size_t read_at(uint64_t offset, std::span<char> into) override;
  uint64_t size() override { return ranges_.back().until; }

 private:
  Blob& joined_;
  ByteRanges ranges_;
};

// Presents only the given ranges of a file, back to back.
class JoinedBlob : public Blob {
 public:
  JoinedBlob(Blob& file, ByteRanges ranges) : file_(file), ranges_(std::move(ranges)) {}

  size_t read_at(uint64_t offset, std::span<char> into) override;
  uint64_t size() override { return bytes_in_all(ranges_); }

 private:
  Blob& file_;
  ByteRanges ranges_;
};

}  // namespace provision
