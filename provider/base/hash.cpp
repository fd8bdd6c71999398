#include "base/hash.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace provision {

std::string Digest::finish() { return fmt::format("{:02x}", fmt::join(finish_as_bytes(), "")); }

std::string sha256_of(std::string_view bytes) {
  Digest digest;
  digest.update(bytes);
  return digest.finish();
}

std::string digest_of(Blob& blob, Digest::Algorithm algorithm) {
  Digest digest(algorithm);
  blob.for_each_chunk([&](std::string_view bytes) { digest.update(bytes); });
  return digest.finish();
}

std::string sha256_of_file(const Path& file) {
  FileBlob blob(file);
  return digest_of(blob);
}

bool is_sha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string short_id(const Strings& parts) {
  return sha256_of(join(parts, std::string_view("\0", 1))).substr(0, short_id_length);
}

bool is_short_id(std::string_view text) {
  return text.size() == short_id_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace provision
