#include <lzma.h>

#include "store/inventory.hpp"
#include "support.hpp"
#include "unpack/payload.hpp"
#include "unpack/xz_stream.hpp"

namespace provision {
namespace {

// With `sized`, as a threaded encoder writes it; without, its blocks state no sizes.
std::string as_xz(std::string_view data, size_t block_size, bool sized) {
  lzma_stream stream{};
  lzma_mt options{};
  options.threads = 1;
  options.block_size = block_size;
  options.check = LZMA_CHECK_CRC64;
  EXPECT_EQ(sized ? lzma_stream_encoder_mt(&stream, &options)
                  : lzma_easy_encoder(&stream, 0, LZMA_CHECK_CRC32),
            LZMA_OK);
  std::string out(data.size() * 2 + 4096, '\0');
  stream.next_out = reinterpret_cast<uint8_t*>(out.data());
  stream.avail_out = out.size();
  for (bool last = false; !last; data.remove_prefix(std::min(block_size, data.size()))) {
    last = data.size() <= block_size;
    stream.next_in = reinterpret_cast<const uint8_t*>(data.data());
    stream.avail_in = std::min(block_size, data.size());
    while (lzma_code(&stream, last ? LZMA_FINISH : LZMA_FULL_FLUSH) == LZMA_OK) {
    }
  }
  out.resize(stream.total_out);
  lzma_end(&stream);
  return out;
}

std::string read_to_end(Stream& stream) {
  std::string all;
  for (std::string_view bytes = stream.next(); !bytes.empty(); bytes = stream.next()) all += bytes;
  return all;
}

TEST(Xz, AnyReadsAndSkipsGiveTheOriginalBytes) {
  Chance chance(9);
  for (int round = 0; round < 40; ++round) {
    const std::string first = chance.text("abcd", 200'000);
    const std::string second = chance.text("efgh", 50'000);
    const std::string data = first + second;
    MemoryBlob blob(as_xz(first, 1000 + chance.below(30'000), chance.below(2) == 0) +
                    std::string(4 * chance.below(2), '\0') +
                    as_xz(second, 8000, chance.below(2) == 0));
    XzStream stream(blob, 1 + static_cast<unsigned>(chance.below(4)));
    size_t position = 0;
    for (std::string_view bytes = stream.next(); !bytes.empty(); bytes = stream.next()) {
      ASSERT_EQ(bytes, std::string_view(data).substr(position, bytes.size()));
      position += bytes.size();
      position += stream.skip(chance.below(2) *
                              chance.below(std::min<size_t>(60'000, data.size() - position) + 1));
    }
    EXPECT_EQ(position, data.size());
  }
}

// Counts the large reads, with which a decoder takes in a block. The scan of headers makes none.
class DecoderWatchingBlob : public MemoryBlob {
 public:
  using MemoryBlob::MemoryBlob;
  size_t read_at(uint64_t offset, std::span<char> into) override {
    if (into.size() > 4096) ++decoder_reads;
    return MemoryBlob::read_at(offset, into);
  }

  std::atomic<size_t> decoder_reads{0};
};

TEST(Xz, SkippedBlocksAreNotDecoded) {
  DecoderWatchingBlob blob(as_xz(std::string(100'000, 'x') + "end", 1000, true));
  XzStream stream(blob, 2);
  stream.skip(100'001 - stream.next().size());
  EXPECT_EQ(read_to_end(stream), "end");
  // Of 101 blocks: the first, two read ahead, the last, and the index.
  EXPECT_THAT(blob.decoder_reads.load(), testing::AllOf(testing::Ge(2U), testing::Le(5U)));
}

TEST(Xz, DamageIsAnErrorOrHarmless) {
  Chance chance(10);
  const std::string data = chance.text("abcd", 9000) + "!";
  for (int i = 0; i < 300; ++i) {
    MemoryBlob blob(chance.mutated(as_xz(data, 2000, i % 2 == 0)));
    std::string got;
    const std::string error = error_of([&] {
      XzStream stream(blob, 2);
      got = read_to_end(stream);
    });
    EXPECT_TRUE(got == data || blob.size() == 0 || has_text(error, "xz data")) << error;
  }
}

std::string payload_of(const std::string& file) {
  MemoryBlob blob(file);
  const Payload payload = makeself_payload(blob).value_or(Payload());
  EXPECT_LE(payload.offset + payload.size, file.size());
  return blob.read(payload.offset, payload.size);
}

TEST(Makeself, FindsThePayloadInOldAndNewScripts) {
  const std::string old_script =
      "#!/bin/sh\nfilesizes=\"4\"\noffset=`head -n 3 \"$0\" | wc -c`\nDATA";
  const std::string new_script =
      "#!/bin/sh\nfilesizes=\"4\"\nskip=\"4\"\noffset=`head -n \"$skip\" \"$0\"`\nDATAsignature";
  EXPECT_EQ(payload_of(old_script), "DATA");
  EXPECT_EQ(payload_of(new_script), "DATA");
  EXPECT_THAT(error_of([&] { payload_of(old_script.substr(0, old_script.size() - 1)); }),
              HasSubstr("cut off"));
  Chance chance(11);
  for (int i = 0; i < 300; ++i) error_of([&] { payload_of(chance.mutated(new_script)); });
}

TEST(Inventory, IsWholeOrNothing) {
  const Inventory inventory{{FileRecord::Kind::program, "lib/a b.so", 7, sha256_of(""), "a.so.1"},
                            {FileRecord::Kind::link, "lib/é", 0, "", "../x"}};
  const std::string text = inventory_text(inventory, 1);
  EXPECT_TRUE(parse_inventory(text) == inventory);
  for (size_t size = 0; size < text.size(); ++size)
    EXPECT_FALSE(parse_inventory(text.substr(0, size)));
  EXPECT_FALSE(parse_inventory(replace_all(text, "lib/a", "../a")));
}

}  // namespace
}  // namespace provision
