#include "base/file_lock.hpp"

#include <fmt/format.h>

#include "base/cancellation.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

constexpr std::chrono::seconds heartbeat_period{1};
constexpr std::chrono::seconds holder_is_dead_after{10};

}  // namespace

FileLock::FileLock(const Path& file) : path_(file), marker_(Path(file) += ".held") {
  make_folders(file.parent_path());
}

FileLock::FileLock(const Path& file, const std::string& subject, Afterwards afterwards)
    : FileLock(file) {
  for (int tries = 0; !attempt(); ++tries) {
    Cancellation::throw_if_asked_for();
    if (tries == 10) {
      const std::string holder = file_->lock_holder();
      report::say(
          fmt::format("Waiting for another cuda-provision, which is working on {}: {} is held{}",
                      subject, file.string(), holder.empty() ? "" : " by " + holder));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  removes_file_ = afterwards == Afterwards::remove_file;
}

FileLock::~FileLock() {
  std::error_code expires_by_itself;
  if (removes_file_) fs::remove(path_, expires_by_itself);
  if (!heartbeat_) return;
  heartbeat_.reset();
  fs::remove(mark_, expires_by_itself);
  fs::remove(marker_, expires_by_itself);
}

std::unique_ptr<FileLock> FileLock::try_take(const Path& file) {
  std::unique_ptr<FileLock> lock(new FileLock(file));
  return lock->attempt() ? std::move(lock) : nullptr;
}

bool FileLock::attempt() {
  // Another user's lock file can still be locked, through a read-only handle.
  const bool is_anothers = !os::can_write(path_) && is_file(path_);
  try {
    file_.emplace(path_, is_anothers ? os::File::Mode::read : os::File::Mode::append);
  } catch (const fs::filesystem_error& problem) {
    if (!is_anothers || problem.code() != std::errc::no_such_file_or_directory) throw;
    return attempt();  // its holder has just removed it
  }
  const os::File::Lock state = file_->try_lock();
  if (state == os::File::Lock::unsupported) return attempt_marker();
  // The last holder may have removed the file that we opened. Another attempt makes a new one.
  return state == os::File::Lock::taken && (!file_->is_unlinked() || attempt());
}

// The holder is the process whose mark is the only entry in the marker folder. Marks have unique
// names, so a waiter that removes a dead holder's mark can never remove a live one by mistake.
bool FileLock::attempt_marker() {
  std::error_code gone;
  for (const Path& mark : list_folder(marker_)) {
    const auto touched = fs::last_write_time(mark, gone);
    if (!gone && fs::file_time_type::clock::now() - touched <= holder_is_dead_after) return false;
    fs::remove(mark, gone);
  }
  const Path mark = marker_ / random_id();
  try {
    make_folders(mark);
  } catch (const fs::filesystem_error& problem) {
    // The previous holder removes the empty folder when it leaves, which can race with this.
    if (problem.code() != std::errc::no_such_file_or_directory &&
        problem.code() != std::errc::file_exists)
      throw;
    return false;
  }
  if (list_folder(marker_).size() != 1) {
    fs::remove(mark, gone);
    return false;
  }
  mark_ = mark;
  heartbeat_ = std::make_unique<Ticker>(heartbeat_period, [this] {
    std::error_code next_beat_retries;
    fs::last_write_time(mark_, fs::file_time_type::clock::now(), next_beat_retries);
  });
  return true;
}

}  // namespace provision
