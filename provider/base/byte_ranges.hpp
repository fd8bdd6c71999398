#pragma once

// Some stretches of a file, which are kept one after another with nothing between them.

#include <vector>

#include "base/blob.hpp"

namespace provision {

struct ByteRange {
  uint64_t from = 0;
  uint64_t until = 0;  // exclusive

  [[nodiscard]] uint64_t size() const { return until - from; }
  bool operator==(const ByteRange&) const = default;
};

// In rising order, and apart.
using ByteRanges = std::vector<ByteRange>;

uint64_t bytes_in_all(const ByteRanges& ranges);

// Where the file has the byte that is at `offset` among the joined ranges, up to that range's end.
ByteRange range_in_file(const ByteRanges& ranges, uint64_t offset);

// The file, from its joined ranges. The last of them ends it. Reading between them throws.
class SparseBlob : public Blob {
 public:
  SparseBlob(Blob& joined, ByteRanges ranges) : joined_(joined), ranges_(std::move(ranges)) {}

  size_t read_at(uint64_t offset, std::span<char> into) override;
  uint64_t size() override { return ranges_.back().until; }

 private:
  Blob& joined_;
  ByteRanges ranges_;
};

// The joined ranges, from the file.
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
