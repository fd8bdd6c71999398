#include <windows.h>

#include <chrono>
#include <functional>
#include <thread>

#include "base/os.hpp"

namespace provision::os {
namespace {

// FILETIME counts 100 ns from 1601.
constexpr int64_t ticks_per_second = 10'000'000;
constexpr int64_t unix_epoch_ticks = 11'644'473'600 * ticks_per_second;
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

[[noreturn]] void throw_last_error(const char* action, const Path& path) {
  const DWORD code = GetLastError();
  const bool full = code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL;
  throw fs::filesystem_error(action, path,
                             full
                                 ? std::make_error_code(std::errc::no_space_on_device)
                                 : std::error_code(static_cast<int>(code), std::system_category()));
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): os.hpp must not name a Windows type
HANDLE as_handle(intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

HANDLE open_handle(const Path& path, DWORD access, DWORD creation) {
  HANDLE handle = CreateFileW(long_path(path).c_str(), access, share_all, nullptr, creation,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (handle == INVALID_HANDLE_VALUE) throw_last_error("cannot open", path);
  return handle;
}

HANDLE open_in_mode(const Path& path, File::Mode mode) {
  if (mode == File::Mode::read) return open_handle(path, GENERIC_READ, OPEN_EXISTING);
  HANDLE handle =
      open_handle(path, GENERIC_WRITE, mode == File::Mode::append ? OPEN_ALWAYS : CREATE_ALWAYS);
  SetFilePointer(handle, 0, nullptr, FILE_END);
  return handle;
}

// Windows cannot rename a folder while a file in it is open, and a virus scanner opens every new
// file. Scanning a large DLL may take many seconds.
constexpr std::chrono::seconds patience_for_rename{30};
constexpr std::chrono::seconds patience_for_removal{5};

// Repeats `attempt` while it fails with one of the `passing` errors, until `patience` runs out.
bool retry(std::chrono::seconds patience, const std::vector<DWORD>& passing,
           const std::function<bool()>& attempt) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (DWORD pause = 10; !attempt(); pause = std::min<DWORD>(pause * 2, 500)) {
    const DWORD code = GetLastError();
    if (!contains(passing, code) || std::chrono::steady_clock::now() >= deadline) {
      SetLastError(code);
      return false;
    }
    Sleep(pause);
  }
  return true;
}

// Only symbolic links and junctions count. OneDrive files and compressed files are reparse points
// too, but behave as ordinary files.
bool is_link(const Path& path, DWORD attributes) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return false;
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(long_path(path).c_str(), &found);
  // the safe answer: a removal will not descend into it
  if (search == INVALID_HANDLE_VALUE) return true;
  FindClose(search);
  return IsReparseTagNameSurrogate(found.dwReserved0) != 0;
}

bool is_read_only_file(const Path& path) {
  const DWORD attributes = GetFileAttributesW(long_path(path).c_str());
  return (attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) ==
         FILE_ATTRIBUTE_READONLY;
}

// A read-only file cannot be removed, and the attribute is shared by all its hard links. So it is
// cleared only while this link is being marked for removal.
bool mark_for_removal(HANDLE handle) {
  FILE_BASIC_INFO present{};
  if (GetFileInformationByHandleEx(handle, FileBasicInfo, &present, sizeof present) == 0)
    return false;
  const auto set_attributes = [&](DWORD attributes) {
    FILE_BASIC_INFO wanted{};
    wanted.FileAttributes = attributes;
    if ((present.FileAttributes & FILE_ATTRIBUTE_READONLY) != 0)
      SetFileInformationByHandle(handle, FileBasicInfo, &wanted, sizeof wanted);
  };
  set_attributes(FILE_ATTRIBUTE_NORMAL);
  FILE_DISPOSITION_INFO removal{TRUE};
  const bool marked =
      SetFileInformationByHandle(handle, FileDispositionInfo, &removal, sizeof removal) != 0;
  const DWORD code = GetLastError();
  set_attributes(present.FileAttributes);
  SetLastError(code);
  return marked;
}

bool try_to_remove(const Path& path) {
  HANDLE handle = CreateFileW(
      long_path(path).c_str(), DELETE | FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES, share_all,
      nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  if (handle == INVALID_HANDLE_VALUE)
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
  const bool marked = mark_for_removal(handle);
  const DWORD code = GetLastError();
  CloseHandle(handle);
  SetLastError(code);
  return marked;
}

Path module_file(HMODULE module) {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

}  // namespace

File::File(Path path, Mode mode)
    : path_(std::move(path)), handle_(reinterpret_cast<intptr_t>(open_in_mode(path_, mode))) {}

File::~File() { CloseHandle(as_handle(handle_)); }

size_t File::read_at(uint64_t offset, std::span<char> into) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD got = 0;
  const auto wanted = static_cast<DWORD>(std::min<size_t>(into.size(), size_t{1} << 30));
  if (ReadFile(as_handle(handle_), into.data(), wanted, &got, &place) == 0 &&
      GetLastError() != ERROR_HANDLE_EOF)
    throw_last_error("cannot read", path_);
  return got;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto wanted = static_cast<DWORD>(std::min<size_t>(bytes.size(), size_t{1} << 30));
    if (WriteFile(as_handle(handle_), bytes.data(), wanted, &written, nullptr) == 0)
      throw_last_error("cannot write", path_);
    bytes.remove_prefix(written);
  }
}

uint64_t File::size() const {
  LARGE_INTEGER bytes{};
  if (GetFileSizeEx(as_handle(handle_), &bytes) == 0) throw_last_error("cannot examine", path_);
  return static_cast<uint64_t>(bytes.QuadPart);
}

void File::flush() const {
  if (FlushFileBuffers(as_handle(handle_)) == 0) throw_last_error("cannot flush", path_);
}

void File::start_flush() const {}  // Windows starts writing within seconds by itself

File::Lock File::try_lock() const {
  OVERLAPPED place{};
  if (LockFileEx(as_handle(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                 &place) != 0)
    return Lock::taken;
  return GetLastError() == ERROR_LOCK_VIOLATION ? Lock::busy : Lock::unsupported;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): POSIX's needs the file
std::string File::lock_holder() const { return {}; }

bool File::is_unlinked() const {
  FILE_STANDARD_INFO standard{};
  return GetFileInformationByHandleEx(as_handle(handle_), FileStandardInfo, &standard,
                                      sizeof standard) == 0 ||
         standard.DeletePending != 0 || standard.NumberOfLinks == 0;
}

FileInfo info(const Path& path) {
  WIN32_FILE_ATTRIBUTE_DATA data{};
  if (path.empty() ||
      GetFileAttributesExW(long_path(path).c_str(), GetFileExInfoStandard, &data) == 0)
    return {};
  const auto joined = [](DWORD high, DWORD low) { return uint64_t{high} << 32 | low; };
  const int64_t ticks = static_cast<int64_t>(joined(data.ftLastWriteTime.dwHighDateTime,
                                                    data.ftLastWriteTime.dwLowDateTime)) -
                        unix_epoch_ticks;
  FileInfo result;
  result.kind = is_link(path, data.dwFileAttributes)                      ? FileInfo::Kind::link
                : (data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileInfo::Kind::folder
                                                                          : FileInfo::Kind::file;
  result.size = joined(data.nFileSizeHigh, data.nFileSizeLow);
  result.modified_ns = ticks * 100;
  result.sealed = ticks / ticks_per_second == sealed_time;
  return result;
}

// MinGW's directory_iterator stops at 260 characters.
std::vector<Path> names_in(const Path& folder) {
  std::vector<Path> names;
  WIN32_FIND_DATAW found{};
  HANDLE search = folder.empty() ? INVALID_HANDLE_VALUE
                                 : FindFirstFileW(long_path(folder / "*").c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) return names;
  do {
    const Path name = found.cFileName;
    if (name != "." && name != "..") names.push_back(name);
  } while (FindNextFileW(search, &found) != 0);
  FindClose(search);
  return names;
}

void make_folder(const Path& path) { fs::create_directory(path); }

void share_like_parent(const Path& /*path*/) {}  // a new folder inherits its parent's rights

void seal(const Path& file, bool /*executable*/, int64_t time_ns) {
  const int64_t ticks = time_ns / 100 + unix_epoch_ticks;
  const FILETIME time{static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32)};
  SetFileAttributesW(long_path(file).c_str(), FILE_ATTRIBUTE_NORMAL);
  HANDLE handle = open_handle(file, GENERIC_WRITE, OPEN_EXISTING);
  // Flush now: a read-only file cannot be flushed later, and only an administrator may flush a
  // volume.
  const bool done =
      SetFileTime(handle, nullptr, nullptr, &time) != 0 && FlushFileBuffers(handle) != 0;
  CloseHandle(handle);
  if (!done || SetFileAttributesW(long_path(file).c_str(), FILE_ATTRIBUTE_READONLY) == 0)
    throw_last_error("cannot set the mode of", file);
}

// on Windows a read-only folder does not protect its contents
void make_removable(const Path& /*folder*/) {}

void remove(const Path& path) {
  // A removed file stays in its folder until a virus scanner has closed it.
  if (!retry(patience_for_removal, {ERROR_SHARING_VIOLATION, ERROR_DIR_NOT_EMPTY},
             [&] { return try_to_remove(path); }))
    throw_last_error("cannot remove", path);
}

void rename(const Path& from, const Path& to) {
  if (is_read_only_file(to) && info(from).kind == FileInfo::Kind::file) os::remove(to);
  // An existing folder at `to` gives the same error as an open file, but waiting would not help.
  const bool is_blocked = info(to).kind == FileInfo::Kind::folder;
  if (!retry(is_blocked ? std::chrono::seconds(0) : patience_for_rename,
             {ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION}, [&] {
               return MoveFileExW(long_path(from).c_str(), long_path(to).c_str(),
                                  MOVEFILE_REPLACE_EXISTING) != 0;
             }))
    throw_last_error("cannot rename to", to);
}

bool clone_file(const Path& /*from*/, const Path& /*to*/) { return false; }

void flush_tree(const Path& /*folder*/) {}  // seal has flushed each file

bool can_write(const Path& folder) {
  HANDLE handle = CreateFileW(long_path(folder).c_str(), FILE_ADD_FILE, share_all, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return handle != INVALID_HANDLE_VALUE && CloseHandle(handle) != 0;
}

Path long_path(const Path& path) {
  // Folders have a limit of 248 characters.
  if (path.native().size() < 240 || path.native().starts_with(L"\\\\?\\")) return path;
  const std::wstring full = fs::absolute(path).lexically_normal().make_preferred().native();
  return full.starts_with(L"\\\\") ? L"\\\\?\\UNC" + full.substr(1) : L"\\\\?\\" + full;
}

Path ascii_path(const Path& path) {
  Path result;
  for (const Path& name : path) {
    result /= name;
    if (std::ranges::all_of(name.native(), [](wchar_t c) { return c < 128; })) continue;
    std::wstring shortened(32768, L'\0');
    shortened.resize(
        GetShortPathNameW(result.c_str(), shortened.data(), static_cast<DWORD>(shortened.size())));
    if (!shortened.empty()) result.replace_filename(Path(shortened).filename());
  }
  return result;
}

std::string env(const std::string& name) {
  const wchar_t* value = _wgetenv(Path(name).c_str());
  return value == nullptr ? "" : Path(value).string();
}

void set_env(const std::string& name, const std::string& value) {
  _wputenv_s(Path(name).c_str(), Path(value).c_str());
}

StringMap environment() {
  StringMap variables;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != 0; entry += wcslen(entry) + 1) {
    const std::string text = Path(entry).string();
    const size_t equals = text.find('=', 1);
    // Variable names are case-insensitive on Windows, and PATH is usually spelled Path.
    const std::string name = text.substr(0, equals);
    if (equals != std::string::npos)
      variables.emplace(lower(name) == "path" ? "PATH" : name, text.substr(equals + 1));
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

unsigned cores() { return std::max(1U, std::thread::hardware_concurrency()); }

bool stderr_is_terminal() {
  DWORD mode = 0;
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

size_t terminal_width() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) == 0) return 80;
  return static_cast<size_t>(screen.dwSize.X);
}

Path cache_home() { return env("LOCALAPPDATA"); }

Path own_executable() { return module_file(nullptr); }

std::string machine() {
  SYSTEM_INFO system{};
  GetNativeSystemInfo(&system);
  return system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64 ? "aarch64" : "x86_64";
}

std::string glibc_version() { return {}; }

// Search only the system folder, so that a stray nvcuda.dll in the current folder is not loaded.
Library::Library(const std::string& name)
    : handle_(LoadLibraryExW(Path(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)) {}

void* Library::symbol(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

Path Library::file() const { return module_file(static_cast<HMODULE>(handle_)); }

}  // namespace provision::os
