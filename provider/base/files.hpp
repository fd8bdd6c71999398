// File and folder operations on top of std::filesystem: atomic writes, sorted listings, safe paths.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os.hpp"

namespace provision {

// Reads at most `limit` bytes.
std::string read_file(const Path& file, size_t limit = SIZE_MAX);
// Empty when the file is absent or unreadable.
std::string read_if_present(const Path& file);

// Writes atomically and flushes to disk. A file that already has this text is not touched.
void write_file(const Path& file, std::string_view text, bool executable = false);

// Like write_file, without the flush. For files that every run checks or can do without.
void refresh_file(const Path& file, std::string_view text, bool executable = false);

// Creates the link unless there is one. Replaces a plain file, which copying a project may leave.
void refresh_link(const Path& link, const Path& target);

// Unlike fs::copy_file, this reports a full disk as such and not as an I/O error.
void copy_bytes(const Path& from, const Path& to);

bool have_same_bytes(const Path& left, const Path& right);

// These follow links. Unlike the standard calls, they return false if permission is denied.
bool is_file(const Path& path);
bool is_folder(const Path& path);

// Creates the folder and its parents. See os::share_like_parent for who may use them.
void make_folders(const Path& folder);

// Sorted, and empty when the folder is absent.
std::vector<Path> list_folder(const Path& folder);
// Every file and link below the folder, sorted.
std::vector<Path> list_tree(const Path& folder);
uint64_t tree_size(const Path& folder);

// Also removes read-only files.
void remove_tree(const Path& path);

// Whether `name` is a relative path, separated by `/`, that cannot leave its folder on any system.
bool is_safe_relative(std::string_view name);
bool is_inside(const Path& path, const Path& folder);
Path normal_path(const Path& path);

// Whether the file could be created, judged by its nearest existing parent folder.
bool can_create(const Path& file);

// Throws unless the file system of `folder` has that many free bytes.
void require_space(const Path& folder, uint64_t bytes, const std::string& hint);

}  // namespace provision
