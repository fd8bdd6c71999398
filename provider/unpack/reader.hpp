// Reads the entries of one archive. This is the only interface to libarchive.

#pragma once

#include <memory>
#include <optional>

#include "unpack/stream.hpp"
#include "unpack/walk.hpp"

struct archive;
struct archive_entry;

namespace provision {

class ArchiveReader {
 public:
  // `gaps` are the ranges that a partially downloaded blob lacks.
  ArchiveReader(Blob& blob, const std::vector<Gap>& gaps);

  // The next entry, or null at the end.
  archive_entry* next();
  void read_contents(const ByteSink& sink);
  // The offset of the current entry's contents in the blob, if they are stored uncompressed.
  std::optional<uint64_t> stored_offset();
  std::vector<Gap> gaps() { return stream_->gaps(); }

 private:
  template <typename Action>
  static int64_t catching_errors(void* self, const Action& action);
  void enable_seeking();
  void check(int status);

  Blob& blob_;
  std::unique_ptr<Stream> stream_;
  std::exception_ptr stream_failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace provision
