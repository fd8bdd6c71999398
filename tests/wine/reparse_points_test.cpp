// Which reparse points count as links. Wine cannot create any, so this file makes Windows' file
// functions report them, as they are documented to. It is a part of the unit tests for Windows.

#include <windows.h>

#include <map>
#include <utility>

#include "../unit/support.hpp"

// The program calls a DLL's function through a pointer of this name in its import table.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" decltype(&GetFileAttributesExW) __imp_GetFileAttributesExW;
extern "C" decltype(&FindFirstFileW) __imp_FindFirstFileW;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace provision {
namespace {

// While it lives, the program's calls of an imported function go to `standin`.
template <typename Function>
class RedirectedImport {
 public:
  static inline Function original = nullptr;

  RedirectedImport(Function& entry, Function standin) : entry_(entry) {
    DWORD protection = 0;
    VirtualProtect(&entry, sizeof entry, PAGE_READWRITE, &protection);
    original = std::exchange(entry, standin);
  }
  ~RedirectedImport() { entry_ = original; }

 private:
  Function& entry_;
};

using RedirectedAttributes = RedirectedImport<decltype(&GetFileAttributesExW)>;
using RedirectedSearch = RedirectedImport<decltype(&FindFirstFileW)>;

// The name of a file or folder decides which tag it has. Zero is none.
DWORD reparse_tag_of(const Path& path) {
  static const std::map<Path, DWORD> tags{
      {"onedrive-folder", IO_REPARSE_TAG_CLOUD_7}, {"onedrive-file", IO_REPARSE_TAG_CLOUD_6},
      {"compressed-file", IO_REPARSE_TAG_WOF},     {"deduplicated-file", IO_REPARSE_TAG_DEDUP},
      {"symbolic-link", IO_REPARSE_TAG_SYMLINK},   {"junction", IO_REPARSE_TAG_MOUNT_POINT}};
  const auto found = tags.find(path.filename());
  return found == tags.end() ? 0 : found->second;
}

BOOL WINAPI get_attributes(LPCWSTR name, GET_FILEEX_INFO_LEVELS level, void* data) {
  const BOOL exists = RedirectedAttributes::original(name, level, data);
  if (reparse_tag_of(name) != 0)
    static_cast<WIN32_FILE_ATTRIBUTE_DATA*>(data)->dwFileAttributes |= FILE_ATTRIBUTE_REPARSE_POINT;
  return exists;
}

HANDLE WINAPI find_first_file(LPCWSTR pattern, WIN32_FIND_DATAW* found) {
  HANDLE search = RedirectedSearch::original(pattern, found);
  found->dwReserved0 = reparse_tag_of(pattern);
  if (found->dwReserved0 != 0) found->dwFileAttributes |= FILE_ATTRIBUTE_REPARSE_POINT;
  return search;
}

class ReparsePoints : public InFolder {
 protected:
  const RedirectedAttributes attributes{__imp_GetFileAttributesExW, get_attributes};
  const RedirectedSearch search{__imp_FindFirstFileW, find_first_file};
};

TEST_F(ReparsePoints, ThoseThatHoldTheirOwnDataAreOrdinaryFilesAndFolders) {
  const Path synced = folder / "onedrive-folder";
  fs::create_directory(synced);
  EXPECT_EQ(os::info(synced).kind, os::FileInfo::Kind::folder);
  for (const char* name : {"onedrive-file", "compressed-file", "deduplicated-file"}) {
    write_file(synced / name, "bytes");
    EXPECT_EQ(os::info(synced / name).kind, os::FileInfo::Kind::file) << name;
  }
  EXPECT_EQ(list_tree(folder).size(), 3U);
  remove_tree(synced);
  EXPECT_FALSE(fs::exists(synced));
}

TEST_F(ReparsePoints, ThoseThatNameAnotherPlaceAreLinksAndAreNotEntered) {
  std::vector<Path> links{folder / "junction", folder / "symbolic-link"};
  for (const Path& link : links) {
    fs::create_directory(link);
    write_file(link / "users-file", "bytes");
    EXPECT_EQ(os::info(link).kind, os::FileInfo::Kind::link) << link;
  }
  EXPECT_EQ(list_tree(folder), links);
  for (const Path& link : links) fs::remove(link / "users-file");
}

}  // namespace
}  // namespace provision
