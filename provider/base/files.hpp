#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os.hpp"

namespace provision {

// At most `limit` bytes of it.
std::string read_file(const Path& file, size_t limit = SIZE_MAX);
// Empty when the file is absent or unreadable.
std::string read_if_present(const Path& file);

// Flushed and renamed into place, and left untouched when it already holds the text.
void write_file(const Path& file, std::string_view text, bool executable = false);

// The same with no flush, for a file that each run checks or can do without.
void refresh_file(const Path& file, std::string_view text, bool executable = false);

// Makes a link of ours unless it is there. A copy of the project may have turned it into a file.
void refresh_link(const Path& link, const Path& target);

// To a new file. fs::copy_file reports a disk that fills up as an I/O error.
void copy_bytes(const Path& from, const Path& to);

bool have_same_bytes(const Path& left, const Path& right);

// Follows links. Unlike the standard calls, these take "no permission" for "no".
bool is_file(const Path& path);
bool is_folder(const Path& path);

// With its parents. Each new one is shared like the folder around it.
void make_folders(const Path& folder);

// Sorted, and empty when the folder is absent.
std::vector<Path> list_folder(const Path& folder);
// Every file and link below the folder, sorted.
std::vector<Path> list_tree(const Path& folder);
uint64_t tree_size(const Path& folder);

// Also takes read-only files.
void remove_tree(const Path& path);

// A relative name with `/` between its parts that stays inside its folder on every system.
bool is_safe_relative(std::string_view name);
bool is_inside(const Path& path, const Path& folder);
Path normal_path(const Path& path);

// Whether the file could be written, going by the nearest folder that exists.
bool can_create(const Path& file);

// Throws unless the file system of `folder` has room.
void require_space(const Path& folder, uint64_t bytes, const std::string& hint);

}  // namespace provision
