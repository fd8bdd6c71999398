// The operations that differ between operating systems. os_posix.cpp and os_windows.cpp each
// implement all of them.

#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace provision {

namespace fs = std::filesystem;
using Path = fs::path;

// The name prefix of a temporary file or folder that is about to be renamed into place.
constexpr const char* draft_prefix = ".cuda-provision-draft-";

namespace os {

#ifdef _WIN32
constexpr bool windows = true;
#else
constexpr bool windows = false;
#endif
constexpr const char* path_separator = windows ? ";" : ":";
constexpr const char* program_suffix = windows ? ".exe" : "";
constexpr const char* library_path_variable = windows ? "PATH" : "LD_LIBRARY_PATH";

// An open file. Failures throw std::filesystem::filesystem_error.
class File {
 public:
  enum class Mode { read, replace, append };
  enum class Lock { taken, busy, unsupported };

  File(Path path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  size_t read_at(uint64_t offset, std::span<char> into) const;
  void write(std::string_view bytes) const;
  [[nodiscard]] uint64_t size() const;
  void flush() const;
  // Starts writing to the disk now, so that a later flush has little to wait for.
  void start_flush() const;
  // Tries to lock the file. The lock is held until the file is closed or the process dies.
  [[nodiscard]] Lock try_lock() const;
  // The process that holds the lock, as in "process 12, which is stopped"; empty if it is on
  // another machine, or the system does not tell.
  [[nodiscard]] std::string lock_holder() const;
  // Whether the file has been removed or replaced since it was opened.
  [[nodiscard]] bool is_unlinked() const;

 private:
  Path path_;
  intptr_t handle_;
};

struct FileInfo {
  enum class Kind { missing, file, folder, link, other };
  Kind kind = Kind::missing;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  bool executable = false;
  bool sealed = false;
  // The number of hard links, and the inode. They are 1 and 0 where the system does not say.
  uint64_t links = 1;
  uint64_t inode = 0;
};

// Does not follow a link.
FileInfo info(const Path& path);

// The names in a folder, unsorted. Empty if the folder does not exist.
std::vector<Path> names_in(const Path& folder);

// Sealing makes a file read-only and gives it a fixed modification time, so that any later write
// shows without reading the file.
constexpr int64_t sealed_time = 946684800;
constexpr int64_t sealed_time_ns = sealed_time * 1'000'000'000;
void seal(const Path& file, bool executable, int64_t time_ns = sealed_time_ns);

// Makes a new folder usable by the owners of its parent. When we are root, it is given to the
// parent's owner. When the parent is set-gid and group-writable, its group gets access. File does
// the same for new files.
void share_like_parent(const Path& path);
// Creates one folder unless it exists, and applies share_like_parent.
void make_folder(const Path& path);

// Changes a folder's mode so that its contents can be removed.
void make_removable(const Path& folder);
// Removes a file, link or empty folder. A read-only file is removed too, and its other hard links
// stay read-only.
void remove(const Path& path);
// Replaces a file at `to`. On Windows it waits for a virus scanner or indexer to close the files.
void rename(const Path& from, const Path& to);

// Makes a reflink. Returns false where the file system has none.
bool clone_file(const Path& from, const Path& to);
// Flushes everything below the folder to the disk.
void flush_tree(const Path& folder);
// Returns false even for root if the folder's mode has no write bit.
bool can_write(const Path& folder);
// A form of the path that works beyond Windows' limit of 260 characters.
Path long_path(const Path& path);
// A form of the path for nvcc.exe, which cannot find its own folder if the path has a character
// outside the machine's code page. Non-ASCII names are replaced by their 8.3 short names, if the
// disk has them.
Path ascii_path(const Path& path);

// Empty when unset.
std::string env(const std::string& name);
void set_env(const std::string& name, const std::string& value);
StringMap environment();

// The number of cores that this process may use.
unsigned cores();
bool stderr_is_terminal();
// In characters. Returns 80 if the system does not say.
size_t terminal_width();
Path cache_home();
Path own_executable();
// The processor's name, as uname spells it.
std::string machine();
// Empty where the C library is not glibc.
std::string glibc_version();

// A shared library, which stays loaded until the process ends.
class Library {
 public:
  explicit Library(const std::string& name);
  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }
  [[nodiscard]] void* symbol(const char* name) const;
  [[nodiscard]] Path file() const;

 private:
  void* handle_;
};

}  // namespace os
}  // namespace provision
