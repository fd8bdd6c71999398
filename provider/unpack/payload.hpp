// Finds the archive inside a self-extracting installer, so that the installer is never run.

#pragma once

#include <optional>

#include "base/blob.hpp"

namespace provision {

struct Payload {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Returns nothing unless the blob is a makeself script (.run). Throws if it is truncated.
std::optional<Payload> makeself_payload(Blob& blob);

// Returns nothing unless the blob is a Windows program with a 7-Zip archive appended (.exe). Throws
// if it is truncated.
std::optional<Payload> seven_zip_payload(Blob& blob);

}  // namespace provision
