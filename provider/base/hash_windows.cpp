// Hashes with Windows' own library, so that the Windows helper needs no OpenSSL.

#include <windows.h>
// bcrypt.h needs the types of windows.h.
#include <bcrypt.h>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace provision {
namespace {

void check(NTSTATUS status) {
  if (status < 0) {
    throw Error("cannot compute a hash", "Windows reports the status " + std::to_string(status),
                "check this machine's policy for cryptography");
  }
}

BCRYPT_ALG_HANDLE open_algorithm(const wchar_t* name) {
  BCRYPT_ALG_HANDLE algorithm = nullptr;
  check(BCryptOpenAlgorithmProvider(&algorithm, name, nullptr, 0));
  return algorithm;
}

BCRYPT_HASH_HANDLE start_hash(Digest::Algorithm algorithm) {
  static BCRYPT_ALG_HANDLE md5 = open_algorithm(BCRYPT_MD5_ALGORITHM);
  static BCRYPT_ALG_HANDLE sha256 = open_algorithm(BCRYPT_SHA256_ALGORITHM);
  BCRYPT_HASH_HANDLE hash = nullptr;
  check(BCryptCreateHash(algorithm == Digest::Algorithm::md5 ? md5 : sha256, &hash, nullptr, 0,
                         nullptr, 0, 0));
  return hash;
}

}  // namespace

Digest::Digest(Algorithm algorithm)
    : context_(start_hash(algorithm), [](void* hash) { BCryptDestroyHash(hash); }) {}

void Digest::update(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = static_cast<ULONG>(std::min<size_t>(bytes.size(), size_t{1} << 30));
    check(BCryptHashData(context_.get(), reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data())),
                         size, 0));
    bytes.remove_prefix(size);
  }
}

std::vector<unsigned char> Digest::finish_as_bytes() {
  ULONG size = 0;
  ULONG written = 0;
  check(BCryptGetProperty(context_.get(), BCRYPT_HASH_LENGTH, reinterpret_cast<PUCHAR>(&size),
                          sizeof size, &written, 0));
  std::vector<unsigned char> bytes(size);
  check(BCryptFinishHash(context_.get(), bytes.data(), size, 0));
  return bytes;
}

}  // namespace provision
