#pragma once

// What differs between operating systems: os_posix.cpp and os_windows.cpp each define all of it.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace provision {

namespace fs = std::filesystem;
using Path = fs::path;

// The name of a file or folder that is about to be renamed starts so.
constexpr const char* draft_mark = ".cuda-provision-draft-";

namespace os {

#ifdef _WIN32
constexpr bool windows = true;
#else
constexpr bool windows = false;
#endif
constexpr const char* path_separator = windows ? ";" : ":";
constexpr const char* program_suffix = windows ? ".exe" : "";
constexpr const char* library_path_variable = windows ? "PATH" : "LD_LIBRARY_PATH";

// Failures throw std::filesystem::filesystem_error.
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
  // Held until the file is closed or the process dies.
  [[nodiscard]] Lock try_lock() const;
  // The process that holds the lock, as in "process 12, which is stopped"; empty if it is on
  // another machine, or the system does not tell.
  [[nodiscard]] std::string lock_holder() const;
  // Whether its name has been taken away, or given to another file, since it was opened.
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
  // How many names the file has, and what they share; 1 and 0 where the system does not tell.
  uint64_t links = 1;
  uint64_t inode = 0;
};

// Does not follow a link.
FileInfo info(const Path& path);

// In no order; none if the folder is absent.
std::vector<Path> names_in(const Path& folder);

// Gives a file a known time, so that any later write shows, and makes it read-only.
constexpr int64_t sealed_time = 946684800;
constexpr int64_t sealed_time_ns = sealed_time * 1'000'000'000;
void seal(const Path& file, bool executable, int64_t time_ns = sealed_time_ns);

// Lets those who own the folder around a new folder use it: its owner, if we are root,
// and its group, if the folder is a group's (set-gid and group-writable). File does so for files.
void share_like_parent(const Path& path);
// Makes one folder, shared so, unless it is there.
void make_folder(const Path& path);

// Lifts what a folder's mode has against removing what is in it.
void make_removable(const Path& folder);
// A file, a link or an empty folder. A read-only file goes too, and its other names stay read-only.
void remove(const Path& path);
// Replaces a file at `to`. On Windows it waits for a virus scanner or an indexer to let go.
void rename(const Path& from, const Path& to);

// False where the file system has no reflinks.
bool clone_file(const Path& from, const Path& to);
// Flushes everything below the folder to the disk.
void flush_tree(const Path& folder);
// Also false for root when the folder's mode lets nobody write.
bool can_write(const Path& folder);
// An absolute spelling that works past Windows' old length limit.
Path long_path(const Path& path);
// A spelling for nvcc.exe, which cannot find its own folder unless the machine's code page has each
// character of it. Names that are not ASCII give way to their short ones, where the disk has those.
Path ascii_path(const Path& path);

// Empty when unset.
std::string env(const std::string& name);
void set_env(const std::string& name, const std::string& value);
StringMap environment();

// Those this process may use.
unsigned cores();
bool stderr_is_terminal();
// In characters; 80 if the system does not tell.
size_t terminal_width();
Path cache_home();
Path own_executable();
// As uname spells it.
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
