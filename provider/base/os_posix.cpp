#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/fs.h>
#include <pwd.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>

#include "base/os.hpp"

// The kernel headers define this from Linux 4.5 on, and the releases are built with older ones.
#ifndef FICLONE
#define FICLONE _IOW(0x94, 9, int)
#endif

namespace provision::os {
namespace {

[[noreturn]] void throw_errno(const char* action, const Path& path) {
  throw fs::filesystem_error(action, path, std::error_code(errno, std::generic_category()));
}

int descriptor(intptr_t handle) { return static_cast<int>(handle); }

int open_flags(File::Mode mode) {
  if (mode == File::Mode::read) return O_RDONLY;
  return O_WRONLY | O_CREAT | (mode == File::Mode::append ? O_APPEND : O_TRUNC);
}

// Decides who else must be able to use a new file in a folder. See share_like_parent.
class Sharing {
 public:
  explicit Sharing(const Path& folder) {
    if (::stat((folder / ".").c_str(), &folder_) != 0) return;
    gives_away_ = ::geteuid() == 0 && folder_.st_uid != 0;
    is_a_groups_ = (folder_.st_mode & (S_ISGID | S_IWGRP)) == (S_ISGID | S_IWGRP);
  }

  [[nodiscard]] bool is_needed() const { return gives_away_ || is_a_groups_; }

  // Errors are ignored: a file system that refuses these calls does not enforce ownership either.
  void apply(int handle) const {
    struct stat own {};
    if (!is_needed() || ::fstat(handle, &own) != 0 || own.st_uid != ::geteuid()) return;
    const mode_t group_bits = (own.st_mode & S_IRWXU) >> 3;
    if (is_a_groups_ && (own.st_mode & group_bits) != group_bits)
      ::fchmod(handle, own.st_mode | group_bits);
    if (gives_away_ && ::fchown(handle, folder_.st_uid, folder_.st_gid) != 0) return;
  }

 private:
  struct stat folder_ {};
  bool gives_away_ = false;
  bool is_a_groups_ = false;
};

// A shared file is created under a temporary name and renamed once its owner is right. A kill in
// between therefore cannot leave a file that locks the others out.
Path draft_beside(const Path& path) { return path.parent_path() / (draft_prefix + random_id()); }

// A plain rename would replace an empty folder, in which another thread may be about to create a
// file.
bool rename_unless_taken(const Path& from, const Path& to) {
#ifdef SYS_renameat2
  constexpr int no_replace = 1;
  return ::syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), no_replace) == 0;
#else
  return false;
#endif
}

int open_file(const Path& path, File::Mode mode) {
  const int flags = open_flags(mode) | O_CLOEXEC;
  if (mode == File::Mode::read) return ::open(path.c_str(), flags);
  // Only change the owner of a file that this call created, never of an existing file or a link's
  // target.
  if (const Sharing sharing(path.parent_path());
      sharing.is_needed() && info(path).kind == FileInfo::Kind::missing) {
    const Path draft = draft_beside(path);
    const int made = ::open(draft.c_str(), flags | O_EXCL, 0666);
    if (made < 0) return made;
    sharing.apply(made);
    const bool is_named = ::link(draft.c_str(), path.c_str()) == 0;
    ::unlink(draft.c_str());
    if (is_named) return made;
    ::close(made);
  }
  return ::open(path.c_str(), flags, 0666);
}

// A container's CPU quota, which the affinity mask does not show.
unsigned cgroup_cores() {
  uint64_t quota = 0;
  uint64_t period = 0;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;
  return period == 0 ? ~0U : static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

File::File(Path path, Mode mode) : path_(std::move(path)), handle_(open_file(path_, mode)) {
  if (handle_ < 0) throw_errno("cannot open", path_);
}

File::~File() { ::close(descriptor(handle_)); }

size_t File::read_at(uint64_t offset, std::span<char> into) const {
  const ssize_t got =
      ::pread(descriptor(handle_), into.data(), into.size(), static_cast<off_t>(offset));
  if (got < 0) throw_errno("cannot read", path_);
  return static_cast<size_t>(got);
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor(handle_), bytes.data(), bytes.size());
    if (written < 0) throw_errno("cannot write", path_);
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor(handle_), &status) != 0) throw_errno("cannot examine", path_);
  return static_cast<uint64_t>(status.st_size);
}

void File::flush() const {
  if (::fsync(descriptor(handle_)) != 0 && errno != EINVAL) throw_errno("cannot flush", path_);
}

void File::start_flush() const {
  ::sync_file_range(descriptor(handle_), 0, 0, SYNC_FILE_RANGE_WRITE);
}

File::Lock File::try_lock() const {
  if (::flock(descriptor(handle_), LOCK_EX | LOCK_NB) == 0) return Lock::taken;
  return errno == EWOULDBLOCK ? Lock::busy : Lock::unsupported;
}

std::string File::lock_holder() const {
  struct stat status {};
  if (::fstat(descriptor(handle_), &status) != 0) return {};
  std::ifstream locks("/proc/locks");
  // As in "1: FLOCK ADVISORY WRITE <process> <major>:<minor>:<inode> 0 EOF".
  for (std::string line; std::getline(locks, line);) {
    const Strings words = split(line, " ");
    if (words.size() < 6 || words[1] != "FLOCK" ||
        !words[5].ends_with(":" + std::to_string(status.st_ino)))
      continue;
    std::string state;
    std::getline(std::ifstream("/proc/" + words[4] + "/stat"), state);
    return "process " + words[4] + (has_text(state, ") T ") ? ", which is stopped" : "");
  }
  return {};
}

bool File::is_unlinked() const {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor(handle_), &opened) != 0 || ::stat(path_.c_str(), &named) != 0 ||
         opened.st_ino != named.st_ino;
}

FileInfo info(const Path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return {};
  FileInfo result;
  result.kind = S_ISREG(status.st_mode)   ? FileInfo::Kind::file
                : S_ISDIR(status.st_mode) ? FileInfo::Kind::folder
                : S_ISLNK(status.st_mode) ? FileInfo::Kind::link
                                          : FileInfo::Kind::other;
  result.size = static_cast<uint64_t>(status.st_size);
  result.modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  result.executable = (status.st_mode & S_IXUSR) != 0;
  result.sealed = status.st_mtim.tv_sec == sealed_time;
  result.links = status.st_nlink;
  result.inode = status.st_ino;
  return result;
}

std::vector<Path> names_in(const Path& folder) {
  std::error_code absent;
  std::vector<Path> names;
  for (const auto& entry : fs::directory_iterator(folder, absent))
    names.push_back(entry.path().filename());
  return names;
}

void share_like_parent(const Path& path) {
  const int handle = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC);
  if (handle < 0) return;
  Sharing(path.parent_path()).apply(handle);
  ::close(handle);
}

void make_folder(const Path& path) {
  if (!Sharing(path.parent_path()).is_needed()) {
    fs::create_directory(path);
    return;
  }
  const Path draft = draft_beside(path);
  if (::mkdir(draft.c_str(), 0777) != 0) throw_errno("cannot create", path);
  share_like_parent(draft);
  if (rename_unless_taken(draft, path)) return;
  // The name is taken, or the file system (such as NFS) does not support that kind of rename.
  fs::remove(draft);
  if (fs::create_directory(path)) share_like_parent(path);
}

void seal(const Path& file, bool executable, int64_t time_ns) {
  const std::array<timespec, 2> times{
      {{0, UTIME_OMIT}, {time_ns / 1'000'000'000, time_ns % 1'000'000'000}}};
  if (::utimensat(AT_FDCWD, file.c_str(), times.data(), 0) != 0 ||
      ::chmod(file.c_str(), executable ? 0555 : 0444) != 0) {
    throw_errno("cannot set the mode of", file);
  }
}

void make_removable(const Path& folder) {
  // Keep the group's rights, so that another member can finish the removal after a kill.
  struct stat status {};
  if (::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
      (status.st_mode & S_IRWXU) != S_IRWXU)
    ::chmod(folder.c_str(), status.st_mode | S_IRWXU);
}

Path ascii_path(const Path& path) { return path; }

void remove(const Path& path) { fs::remove(path); }

void rename(const Path& from, const Path& to) { fs::rename(from, to); }

bool clone_file(const Path& from, const Path& to) {
  const int source = ::open(from.c_str(), O_RDONLY | O_CLOEXEC);
  const int target = ::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool cloned = source >= 0 && target >= 0 && ::ioctl(target, FICLONE, source) == 0;
  if (source >= 0) ::close(source);
  if (target >= 0) ::close(target);
  if (target >= 0 && !cloned) ::unlink(to.c_str());
  return cloned;
}

namespace {

void flush_with(int (*flush)(int), const Path& path) {
  const int handle = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) throw_errno("cannot open", path);
  const int problem = flush(handle) == 0 ? 0 : errno;
  ::close(handle);
  errno = problem;
  // Some file systems cannot flush a folder.
  if (problem != 0 && problem != ENOSYS && problem != EINVAL) throw_errno("cannot flush", path);
}

}  // namespace

void flush_tree(const Path& folder) {
  // One syncfs is far quicker than an fsync for each of thousands of headers. But it also waits for
  // everything else that is being written, such as the other archives, so small trees use fsync.
  constexpr size_t most_single_flushes = 64;
  std::vector<Path> paths{folder};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink()) paths.push_back(entry.path());
    if (paths.size() > most_single_flushes) return flush_with(::syncfs, folder);
  }
  for (const Path& path : paths) flush_with(::fsync, path);
}

bool can_write(const Path& folder) {
  struct stat status {};
  return ::access(folder.c_str(), W_OK) == 0 && ::stat(folder.c_str(), &status) == 0 &&
         (status.st_mode & 0222) != 0;
}

Path long_path(const Path& path) { return path; }

std::string env(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

void set_env(const std::string& name, const std::string& value) {
  ::setenv(name.c_str(), value.c_str(), 1);
}

StringMap environment() {
  StringMap variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

unsigned cores() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  return std::max(1U, std::min(static_cast<unsigned>(CPU_COUNT(&allowed)), cgroup_cores()));
}

bool stderr_is_terminal() { return ::isatty(STDERR_FILENO) == 1; }

size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

Path cache_home() {
  if (Path folder = env("XDG_CACHE_HOME"); folder.is_absolute()) return folder;
  if (const Path home = env("HOME"); !home.empty()) return home / ".cache";
  const passwd* user = ::getpwuid(::getuid());
  return user == nullptr ? Path() : Path(user->pw_dir) / ".cache";
}

Path own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::string machine() {
  utsname names{};
  ::uname(&names);
  return names.machine;
}

std::string glibc_version() {
  std::array<char, 64> text{};
  ::confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size());
  return text_after(text.data(), "glibc ", " ");
}

Library::Library(const std::string& name) : handle_(::dlopen(name.c_str(), RTLD_NOW)) {}

void* Library::symbol(const char* name) const { return ::dlsym(handle_, name); }

Path Library::file() const {
  link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? Path(map->l_name) : Path();
}

}  // namespace provision::os
