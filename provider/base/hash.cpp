#include "base/hash.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

#include "base/error.hpp"

namespace provision {

Digest::Digest(Algorithm algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* kind = algorithm == Algorithm::md5 ? EVP_md5() : EVP_sha256();
  if (EVP_DigestInit_ex(context_.get(), kind, nullptr) != 1) {
    throw Error("cannot compute a hash", "libcrypto refuses the algorithm",
                "check this machine's OpenSSL configuration");
  }
}

void Digest::update(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), bytes.data(), &size);
  std::string hex;
  for (unsigned i = 0; i < size; ++i) hex += fmt::format("{:02x}", bytes.at(i));
  return hex;
}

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

std::string short_id(const Strings& facts) {
  return sha256_of(join(facts, std::string_view("\0", 1))).substr(0, short_id_length);
}

bool is_short_id(std::string_view text) {
  return text.size() == short_id_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace provision
