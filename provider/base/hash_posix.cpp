#include <openssl/evp.h>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace provision {
namespace {

EVP_MD_CTX* as_openssl(void* context) { return static_cast<EVP_MD_CTX*>(context); }

}  // namespace

Digest::Digest(Algorithm algorithm)
    : context_(EVP_MD_CTX_new(), [](void* context) { EVP_MD_CTX_free(as_openssl(context)); }) {
  const EVP_MD* kind = algorithm == Algorithm::md5 ? EVP_md5() : EVP_sha256();
  if (EVP_DigestInit_ex(as_openssl(context_.get()), kind, nullptr) != 1) {
    throw Error("cannot compute a hash", "libcrypto refuses the algorithm",
                "check this machine's OpenSSL configuration");
  }
}

void Digest::update(std::string_view bytes) {
  EVP_DigestUpdate(as_openssl(context_.get()), bytes.data(), bytes.size());
}

std::vector<unsigned char> Digest::finish_as_bytes() {
  std::vector<unsigned char> bytes(EVP_MAX_MD_SIZE);
  unsigned size = 0;
  EVP_DigestFinal_ex(as_openssl(context_.get()), bytes.data(), &size);
  bytes.resize(size);
  return bytes;
}

}  // namespace provision
