#include "unpack/xz_blocks.hpp"

#include <lzma.h>

#include <array>
#include <cstdlib>
#include "base/bad_archive.hpp"

namespace provision {
namespace {

// xz -9 needs 65 MiB.
constexpr uint64_t max_xz_decoder_memory = uint64_t{1} << 30;

BadArchive xz_fault(bool cut_off) {
  return {"cannot decode", cut_off ? "its xz data is cut off" : "its xz data is damaged",
          "download it again"};
}

const uint8_t* as_bytes(const std::string& text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

struct ParsedHeader {
  ParsedHeader(const std::string& header, int check) {
    block.header_size = static_cast<uint32_t>(header.size());
    block.check = static_cast<lzma_check>(check);
    block.filters = filters.data();
    if (lzma_block_header_decode(&block, nullptr, as_bytes(header)) != LZMA_OK)
      throw xz_fault(false);
  }
  ParsedHeader(const ParsedHeader&) = delete;
  ParsedHeader& operator=(const ParsedHeader&) = delete;
  ~ParsedHeader() {
    for (const lzma_filter& filter : filters) std::free(filter.options);
  }

  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
  lzma_block block{};
};

// An lzma_stream that reads its input from a blob.
class Decoder {
 public:
  Decoder(Blob& blob, uint64_t offset) : blob_(blob), start_(offset) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { lzma_end(&stream); }

  // Decodes some more. Returns true at the end.
  bool step() {
    if (stream.avail_in == 0) {
      stream.avail_in = blob_.read_at(offset(), input_);
      stream.next_in = as_bytes(input_);
    }
    const lzma_ret result = lzma_code(&stream, LZMA_RUN);
    if (result != LZMA_OK && result != LZMA_STREAM_END) throw xz_fault(result == LZMA_BUF_ERROR);
    return result == LZMA_STREAM_END;
  }
  [[nodiscard]] uint64_t offset() const { return start_ + stream.total_in; }

  lzma_stream stream{};

 private:
  Blob& blob_;
  uint64_t start_;
  std::string input_ = std::string(size_t{128} << 10, '\0');
};

}  // namespace

bool XzScanner::enter_stream() {
  while (blob_.read(offset_, 4) == std::string(4, '\0')) offset_ += 4;
  const std::string header = blob_.read(offset_, LZMA_STREAM_HEADER_SIZE);
  if (header.empty()) return false;
  lzma_stream_flags flags{};
  if (header.size() < LZMA_STREAM_HEADER_SIZE) throw xz_fault(true);
  if (lzma_stream_header_decode(&flags, as_bytes(header)) != LZMA_OK) throw xz_fault(false);
  check_ = flags.check;
  offset_ += LZMA_STREAM_HEADER_SIZE;
  return true;
}

// Skips the index and the footer, because another stream may follow.
void XzScanner::leave_stream() {
  Decoder decoder(blob_, offset_);
  lzma_index* index = nullptr;
  if (lzma_index_decoder(&decoder.stream, &index, uint64_t{64} << 20) != LZMA_OK)
    throw xz_fault(false);
  while (!decoder.step()) {
  }
  lzma_index_end(index, nullptr);
  offset_ = decoder.offset() + LZMA_STREAM_HEADER_SIZE;
  check_.reset();
}

std::optional<XzBlock> XzScanner::next() {
  while (check_ || enter_stream()) {
    XzBlock block;
    block.offset = offset_;
    for (const Gap& gap : gaps_) {
      if (gap.bytes.from != offset_) continue;
      block.end_offset = offset_ = gap.bytes.until;
      block.decoded_size = gap.decoded_size;
      return block;
    }
    const std::string first = blob_.read(offset_, 1);
    if (first.empty()) throw xz_fault(true);
    if (first[0] == '\0') {
      leave_stream();
      continue;
    }
    const size_t header_size = lzma_block_header_size_decode(as_bytes(first)[0]);
    block.header = blob_.read(offset_, header_size);
    if (block.header.size() < header_size) throw xz_fault(true);
    block.check = check_.value_or(0);
    block.data_offset = offset_ + header_size;

    const ParsedHeader parsed(block.header, block.check);
    block.decoder_memory = lzma_raw_decoder_memusage(parsed.filters.data());
    if (block.decoder_memory > max_xz_decoder_memory) {
      throw BadArchive("cannot decode", "its xz data needs more than the limit of 1 GiB of memory",
                       "repack it with xz -9 or lower");
    }
    if (parsed.block.compressed_size != LZMA_VLI_UNKNOWN &&
        parsed.block.uncompressed_size != LZMA_VLI_UNKNOWN) {
      offset_ += lzma_block_total_size(&parsed.block);
      block.end_offset = offset_;
      block.decoded_size = parsed.block.uncompressed_size;
    }
    return block;
  }
  return std::nullopt;
}

uint64_t decode_xz_block(Blob& blob, const XzBlock& block,
                         const std::function<std::span<char>(size_t, bool)>& next_buffer) {
  if (block.header.empty())
    throw BadArchive("cannot decode", "it needs a block that is outside the ranges", "");
  ParsedHeader parsed(block.header, block.check);
  Decoder decoder(blob, block.data_offset);
  if (lzma_block_decoder(&decoder.stream, &parsed.block) != LZMA_OK) throw xz_fault(false);
  bool ended = false;
  for (std::span<char> buffer = next_buffer(0, false); !buffer.empty() && !ended;) {
    decoder.stream.next_out = reinterpret_cast<uint8_t*>(buffer.data());
    decoder.stream.avail_out = buffer.size();
    while (decoder.stream.avail_out != 0 && !ended) ended = decoder.step();
    buffer = next_buffer(buffer.size() - decoder.stream.avail_out, ended);
  }
  return decoder.offset();
}

}  // namespace provision
