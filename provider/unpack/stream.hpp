// The sequential input that libarchive reads from, with a record of the ranges that it skipped.

#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "source/partial_download.hpp"

namespace provision {

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  // The next bytes, valid until the next call. Empty at the end.
  virtual std::string_view next() = 0;
  // Returns the number of bytes that were really skipped.
  virtual uint64_t skip(uint64_t count) = 0;
  // The ranges of the file that have been skipped so far.
  virtual std::vector<Gap> gaps() = 0;
};

class BlobStream : public Stream {
 public:
  explicit BlobStream(Blob& blob) : blob_(blob) {}

  std::string_view next() override {
    const size_t got = blob_.read_at(position_, buffer_);
    if (read_.empty() || read_.back().until != position_) read_.push_back({position_, position_});
    read_.back().until = position_ += got;
    return {buffer_.data(), got};
  }

  // Never skips past the end, so that a truncated file is noticed.
  uint64_t skip(uint64_t count) override {
    const uint64_t skipped = std::min(count, size() - std::min(position_, size()));
    position_ += skipped;
    return skipped;
  }

  std::vector<Gap> gaps() override {
    ByteRanges sorted = read_;
    std::ranges::sort(sorted, [](const auto& a, const auto& b) { return a.from < b.from; });
    std::vector<Gap> found;
    uint64_t reached = 0;
    for (const ByteRange& range : sorted) {
      if (range.from > reached && range.size() != 0) found.push_back({{reached, range.from}});
      reached = std::max(reached, range.until);
    }
    return found;
  }

  void seek(uint64_t position) { position_ = position; }
  [[nodiscard]] uint64_t position() const { return position_; }
  uint64_t size() { return blob_.size(); }

 private:
  Blob& blob_;
  uint64_t position_ = 0;
  ByteRanges read_;
  std::string buffer_ = std::string(size_t{256} << 10, '\0');
};

// A range of another blob.
class SliceBlob : public Blob {
 public:
  SliceBlob(Blob& whole, uint64_t start, uint64_t length)
      : whole_(whole), start_(start), length_(length) {}

  size_t read_at(uint64_t offset, std::span<char> into) override {
    if (offset >= length_) return 0;
    return whole_.read_at(start_ + offset,
                          into.first(std::min<uint64_t>(into.size(), length_ - offset)));
  }
  uint64_t size() override { return length_; }

 private:
  Blob& whole_;
  uint64_t start_;
  uint64_t length_;
};

}  // namespace provision
