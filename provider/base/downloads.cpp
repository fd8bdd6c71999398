#include "base/downloads.hpp"

#include <algorithm>
#include <mutex>

namespace provision::report {
namespace {

struct DownloadList {
  std::mutex mutex;
  std::vector<Download> all;

  Download* find(const std::string& key) {
    const auto found =
        std::ranges::find_if(all, [&](const Download& download) { return download.key == key; });
    return found == all.end() ? nullptr : &*found;
  }
};

DownloadList& download_list() {
  static DownloadList instance;
  return instance;
}

}  // namespace

bool expect_download(const Download& download) {
  const std::lock_guard held(download_list().mutex);
  if (download_list().find(download.key) != nullptr) return false;
  download_list().all.push_back(download);
  return true;
}

void note_download_progress(const std::string& key, uint64_t arrived) {
  const std::lock_guard held(download_list().mutex);
  Download* download = download_list().find(key);
  if (download == nullptr || download->stage == Download::Stage::done) return;
  download->stage = Download::Stage::running;
  download->arrived = std::max(download->arrived,
                               download->size == 0 ? arrived : std::min(arrived, download->size));
}

void note_download_size(const std::string& key, uint64_t size) {
  const std::lock_guard held(download_list().mutex);
  if (Download* download = download_list().find(key)) download->size = size;
}

void note_download_done(const std::string& key) {
  const std::lock_guard held(download_list().mutex);
  if (Download* download = download_list().find(key)) {
    download->stage = Download::Stage::done;
    download->arrived = std::max(download->arrived, download->size);
  }
}

std::vector<Download> downloads() {
  const std::lock_guard held(download_list().mutex);
  return download_list().all;
}

}  // namespace provision::report
