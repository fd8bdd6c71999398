#pragma once

// How far the downloads of this command have come. cli/ decides how that looks.

#include <cstdint>
#include <string>
#include <vector>

namespace provision::report {

struct Download {
  enum class Stage { waiting, running, done };

  std::string key;  // the archive's hash
  std::string name;
  uint64_t size = 0;  // 0 if it is not known
  // A compiler that turns out to be needed does not, so that the total stays as it was announced.
  bool counts_in_total = true;
  uint64_t arrived = 0;
  Stage stage = Stage::waiting;
};

// False if it was expected already.
bool expect_download(const Download& download);
// These pass over a key that was not expected. The count of bytes never goes back.
void note_download_progress(const std::string& key, uint64_t arrived);
void note_download_size(const std::string& key, uint64_t size);
void note_download_done(const std::string& key);

std::vector<Download> downloads();

}  // namespace provision::report
