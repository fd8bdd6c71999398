#pragma once

// The parts of an archive that an install with no static libraries reads. One machine learns them
// from the whole archive, and the lock lets all others fetch no more.

#include "base/byte_ranges.hpp"
#include "base/json.hpp"

namespace provision {

struct Archive;

// Bytes of an archive that unpacking passes over.
struct Gap {
  ByteRange bytes;
  uint64_t decoded_size = 0;  // of those blocks of an xz file; 0 in a zip
};

struct PartialDownload {
  int rules = 0;                          // the revision of the layout rules that chose the files
  ByteRanges ranges;                      // the first starts the file, and the last ends it
  std::vector<uint64_t> decoded_between;  // one for each gap
  std::string sha256;                     // of the ranges' bytes, joined

  bool operator==(const PartialDownload&) const = default;

  [[nodiscard]] std::vector<Gap> gaps() const;
  // Stands for all of the above, so that what was checked against one is never taken for another's.
  [[nodiscard]] std::string id() const;
};

constexpr size_t max_partial_ranges = 32;

Json to_json(const PartialDownload& partial);
// With no ranges if it is not what to_json writes.
PartialDownload partial_from_json(const Json& json);

// Whether an archive of that kind is ever fetched in part.
bool may_be_partial(const Archive& archive);
// Whether the ranges are in order, and reach from the start of the archive to its end.
bool has_sound_ranges(const Archive& archive);
// Null unless it has one that this release can use.
const PartialDownload* usable_partial(const Archive& archive);

// From the gaps that unpacking the whole file has found. Nothing if they are not worth it.
std::optional<PartialDownload> plan_partial_download(Blob& file, std::vector<Gap> gaps);

}  // namespace provision
