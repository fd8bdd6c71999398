// Partial downloads. An install without static libraries reads only parts of an archive. The first
// machine learns which parts from the whole archive and writes them to the lock, and other machines
// download only those.

#pragma once

#include "base/byte_ranges.hpp"
#include "base/json.hpp"

namespace provision {

struct Archive;

// A range of an archive that unpacking skips.
struct Gap {
  ByteRange bytes;
  uint64_t decoded_size = 0;  // for xz, the decoded size of the skipped blocks; 0 for a zip
};

struct PartialDownload {
  int rules = 0;      // the revision of the layout rules that chose the files
  ByteRanges ranges;  // the first starts at offset 0, and the last ends at the end of the file
  std::vector<uint64_t> decoded_between;  // the decoded_size of each gap
  std::string sha256;                     // of the ranges' bytes, joined

  bool operator==(const PartialDownload&) const = default;

  [[nodiscard]] std::vector<Gap> gaps() const;
  // A hash of all the fields. It keeps files that were verified against one lock's ranges from
  // being used for another's.
  [[nodiscard]] std::string id() const;
};

constexpr size_t max_partial_ranges = 32;

Json to_json(const PartialDownload& partial);
// The result has no ranges if the JSON is malformed.
PartialDownload partial_from_json(const Json& json);

// Whether an archive of that kind is ever fetched in part.
bool may_be_partial(const Archive& archive);
// Whether the ranges are sorted, and the first and last touch the two ends of the archive.
bool has_valid_ranges(const Archive& archive);
// The archive's partial download, or null unless it is valid and follows this release's layout
// rules.
const PartialDownload* usable_partial(const Archive& archive);

// Chooses the ranges, given the gaps found while unpacking the whole file. Returns nothing if they
// would save too little.
std::optional<PartialDownload> plan_partial_download(Blob& file, std::vector<Gap> gaps);

}  // namespace provision
