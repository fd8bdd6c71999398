// Visits every file in an archive, package, installer or folder, with limits on size and nesting.

#pragma once

#include <functional>
#include <string>

#include "source/partial_download.hpp"

namespace provision {

// NVIDIA's largest installers have about 20,000 entries and 10 GB.
constexpr uint64_t max_archive_entries = 200'000;
constexpr uint64_t max_unpacked_bytes = uint64_t{64} << 30;

using ByteSink = std::function<void(std::string_view)>;

struct Entry {
  enum class Kind { file, symbolic_link, hard_link };

  std::string name;  // always a safe relative path
  Kind kind = Kind::file;
  std::string target;
  bool executable = false;
  // The contents are decoded only if this is called.
  std::function<void(const ByteSink&)> read;
};

using EntryVisitor = std::function<void(const Entry&)>;

// Visits the files and links of an archive, package or installer, and of the archives nested in it.
// The format is detected from the content, not the name. `spool` is a temporary folder for nested
// archives.
// Returns the ranges that were skipped. Pass them as `gaps` to repeat the visit on a partial
// download.
std::vector<Gap> walk_archive(Blob& blob, const Path& spool, const EntryVisitor& visit,
                              const std::vector<Gap>& gaps = {});

// Visits an unpacked folder in the same way.
void walk_folder(const Path& folder, const EntryVisitor& visit);

}  // namespace provision
