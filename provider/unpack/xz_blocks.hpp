// Finds and decodes the individual blocks of an xz file.

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "source/partial_download.hpp"

namespace provision {

// Each block of an xz file can be decoded independently.
struct XzBlock {
  uint64_t offset = 0;
  std::string header;  // empty for a gap, which stands for blocks that were not downloaded
  int check = 0;
  uint64_t data_offset = 0;
  uint64_t decoder_memory = 0;
  // Threaded encoders write both sizes into the header; a single-threaded one writes neither.
  std::optional<uint64_t> end_offset;
  std::optional<uint64_t> decoded_size;
};

// Reads the block headers from the front, so that it works on a file that is still downloading.
class XzScanner {
 public:
  XzScanner(Blob& blob, std::vector<Gap> gaps) : blob_(blob), gaps_(std::move(gaps)) {}

  // Returns nothing at the end. After a block without `end_offset`, call continue_at first.
  std::optional<XzBlock> next();
  void continue_at(uint64_t offset) { offset_ = offset; }

 private:
  bool enter_stream();
  void leave_stream();

  Blob& blob_;
  std::vector<Gap> gaps_;
  uint64_t offset_ = 0;
  std::optional<int> check_;
};

// Decodes one block. `next_buffer` is told how much of the previous buffer was filled and whether
// that was the last. It returns the next buffer, or an empty one to stop.
// Returns the offset at which the decoder stopped.
uint64_t decode_xz_block(
    Blob& blob, const XzBlock& block,
    const std::function<std::span<char>(size_t filled, bool last)>& next_buffer);

inline bool is_xz(std::string_view start) {
  return start.starts_with(
      std::string_view("\xFD"
                       "7zXZ\0",
                       6));
}

}  // namespace provision
