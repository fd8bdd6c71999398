// Tracks the progress of this command's downloads. cli/progress.hpp displays it.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace provision::report {

struct Download {
  enum class Stage { waiting, running, done };

  std::string key;  // the archive's hash
  std::string name;
  uint64_t size = 0;  // 0 if it is not known
  // False for a compiler that is only later found to be needed, so that the announced total does
  // not change.
  bool counts_in_total = true;
  uint64_t arrived = 0;
  Stage stage = Stage::waiting;
};

// Registers a download. Returns false if it was already registered.
bool expect_download(const Download& download);
// These ignore a key that was not registered. The byte count never decreases.
void note_download_progress(const std::string& key, uint64_t arrived);
void note_download_size(const std::string& key, uint64_t size);
void note_download_done(const std::string& key);

std::vector<Download> downloads();

}  // namespace provision::report
