#include "base/file_lock.hpp"

#include "base/files.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

constexpr std::chrono::seconds heartbeat_period{1};
constexpr std::chrono::seconds holder_is_dead_after{10};

const Path& with_parent(const Path& file) {
  fs::create_directories(file.parent_path());
  return file;
}

}  // namespace

FileLock::FileLock(const Path& file)
    : file_(with_parent(file), is_folder(file) ? os::File::Mode::read : os::File::Mode::append),
      marker_(is_folder(file) ? file / ".cuda-provision.held" : Path(file) += ".held") {}

FileLock::FileLock(const Path& file, const std::string& subject) : FileLock(file) {
  for (int tries = 0; !attempt(); ++tries) {
    if (tries == 10)
      report::say("Waiting for another cuda-provision, which is working on " + subject);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

FileLock::~FileLock() {
  if (!heartbeat_) return;
  heartbeat_.reset();
  std::error_code expires_by_itself;
  fs::remove(marker_, expires_by_itself);
}

std::unique_ptr<FileLock> FileLock::try_take(const Path& file) {
  std::unique_ptr<FileLock> lock(new FileLock(file));
  return lock->attempt() ? std::move(lock) : nullptr;
}

bool FileLock::attempt() {
  const os::File::Lock state = file_.try_lock();
  return state == os::File::Lock::unsupported ? attempt_marker() : state == os::File::Lock::taken;
}

bool FileLock::attempt_marker() {
  std::error_code gone;
  const auto touched = fs::last_write_time(marker_, gone);
  if (!gone && fs::file_time_type::clock::now() - touched > holder_is_dead_after) {
    fs::remove(marker_, gone);
  }
  std::error_code raced;
  if (!fs::create_directory(marker_, raced)) {
    if (raced && raced != std::errc::file_exists)
      throw fs::filesystem_error("cannot lock", marker_, raced);
    return false;
  }
  heartbeat_ = std::make_unique<Ticker>(heartbeat_period, [this] {
    std::error_code next_beat_retries;
    fs::last_write_time(marker_, fs::file_time_type::clock::now(), next_beat_retries);
  });
  return true;
}

}  // namespace provision
