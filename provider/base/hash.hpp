// SHA-256 and MD5 of text, files and blobs. Hashes are lower-case hexadecimal strings.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/blob.hpp"
#include "base/text.hpp"

namespace provision {

class Digest {
 public:
  enum class Algorithm { sha256, md5 };

  explicit Digest(Algorithm algorithm = Algorithm::sha256);
  void update(std::string_view bytes);
  std::string finish();

 private:
  std::vector<unsigned char> finish_as_bytes();

  // the library's state; see hash_posix.cpp and hash_windows.cpp
  std::unique_ptr<void, void (*)(void*)> context_;
};

std::string sha256_of(std::string_view bytes);
std::string digest_of(Blob& blob, Digest::Algorithm algorithm = Digest::Algorithm::sha256);
std::string sha256_of_file(const Path& file);
bool is_sha256(std::string_view text);

constexpr size_t short_id_length = 12;

// A short hash of some strings, for use in a file or folder name.
std::string short_id(const Strings& parts);
bool is_short_id(std::string_view text);

}  // namespace provision
