#pragma once

#include "base/error.hpp"

namespace provision {

// Bytes that cannot be unpacked. The readers do not know the file's name, so their caller adds it.
class BadArchive : public Error {
 public:
  // `failure` is as in "cannot unpack".
  BadArchive(const std::string& failure, std::string why, std::string advice)
      : Error(failure + " the archive", std::move(why), std::move(advice)), failure_(failure) {}

  [[nodiscard]] BadArchive naming(const std::string& file) const {
    BadArchive named = *this;
    static_cast<Error&>(named) = Error(failure_ + " " + file, cause, hint);
    return named;
  }

 private:
  std::string failure_;
};

}  // namespace provision
