// The error type for a damaged or unsafe archive.

#pragma once

#include "base/error.hpp"

namespace provision {

// An archive that cannot be unpacked. The readers do not know the file's name, so their caller adds
// it with naming().
class BadArchive : public Error {
 public:
  // `failure` starts the message, as in "cannot unpack".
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
