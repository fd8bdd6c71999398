#include "unpack/payload.hpp"

#include <fmt/format.h>
#include <lzma.h>

#include <charconv>
#include <cstring>
#include "base/bad_archive.hpp"

namespace provision {
namespace {

// How far to search. The script holds at most a licence text, and an extractor is under 1 MiB.
constexpr size_t max_makeself_script = size_t{1} << 20;
constexpr size_t max_extractor_program = size_t{16} << 20;

std::optional<uint64_t> number_after(std::string_view text, std::string_view marker) {
  for (size_t at = text.find(marker); at != std::string_view::npos;
       at = text.find(marker, at + 1)) {
    std::string_view rest = text.substr(at + marker.size());
    if (rest.starts_with('"')) rest.remove_prefix(1);
    uint64_t number = 0;
    if (std::from_chars(rest.data(), rest.data() + rest.size(), number).ec == std::errc())
      return number;
  }
  return std::nullopt;
}

BadArchive cut_off_installer(uint64_t has, uint64_t should_have) {
  return {"cannot unpack", fmt::format("it is cut off: it has {} of {} bytes", has, should_have),
          "download it again"};
}

}  // namespace

std::optional<Payload> makeself_payload(Blob& blob) {
  if (blob.read(0, 2) != "#!") return std::nullopt;
  const std::string script = blob.read(0, max_makeself_script);
  const auto size = number_after(script, "\nfilesizes=");
  auto lines = number_after(script, "\nskip=");
  if (!lines) lines = number_after(script, "offset=`head -n ");
  if (!lines) lines = number_after(script, "head -n ");
  if (!size) return std::nullopt;

  size_t offset = 0;
  for (uint64_t line = 0; offset != std::string::npos && line < lines.value_or(UINT64_MAX);
       ++line) {
    offset = script.find('\n', offset);
    if (offset != std::string::npos) ++offset;
  }
  if (offset == std::string::npos)
    throw cut_off_installer(blob.size(), std::max(*size, blob.size() + 1));
  if (*size > blob.size() - offset) throw cut_off_installer(blob.size(), offset + *size);
  return Payload{offset, *size};
}

std::optional<Payload> seven_zip_payload(Blob& blob) {
  if (blob.read(0, 2) != "MZ") return std::nullopt;
  constexpr std::string_view signature = "7z\xBC\xAF\x27\x1C";
  constexpr size_t header_size = 32;
  const std::string start = blob.read(0, max_extractor_program);
  for (size_t at = start.find(signature);
       at != std::string::npos && start.size() - at >= header_size;
       at = start.find(signature, at + 1)) {
    // The extractor's own code contains the signature too, but without a matching checksum.
    uint32_t checksum = 0;
    uint64_t directory_offset = 0;
    uint64_t directory_size = 0;
    std::memcpy(&checksum, &start[at + 8], sizeof checksum);
    std::memcpy(&directory_offset, &start[at + 12], sizeof directory_offset);
    std::memcpy(&directory_size, &start[at + 20], sizeof directory_size);
    if (lzma_crc32(reinterpret_cast<const uint8_t*>(&start[at + 12]), 20, 0) != checksum) continue;
    const uint64_t size = header_size + directory_offset + directory_size;
    if (size > blob.size() - at) throw cut_off_installer(blob.size(), at + size);
    return Payload{at, size};
  }
  return std::nullopt;
}

}  // namespace provision
