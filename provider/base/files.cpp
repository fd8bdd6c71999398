#include "base/files.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "base/blob.hpp"
#include "base/error.hpp"

namespace provision {
namespace {

void replace_file(const Path& file, std::string_view text, bool executable, bool flush) {
  const os::FileInfo present = os::info(file);
  if (present.kind == os::FileInfo::Kind::file && present.size == text.size() &&
      (os::windows || !executable || present.executable) && read_file(file) == text) {
    return;
  }
  make_folders(os::long_path(file.parent_path()));
  const Path draft = file.parent_path() / (draft_prefix + random_id());
  try {
    {
      const os::File out(draft, os::File::Mode::replace);
      out.write(text);
      if (flush) out.flush();
    }
    if (executable) fs::permissions(draft, fs::perms(0111), fs::perm_options::add);
    os::rename(draft, file);
  } catch (const fs::filesystem_error& problem) {
    remove_tree(draft);
    throw fs::filesystem_error("cannot write", file, problem.code());
  }
}

}  // namespace

std::string read_file(const Path& file, size_t limit) {
  FileBlob blob(file);
  return blob.read(0, std::min<uint64_t>(blob.size(), limit));
}

std::string read_if_present(const Path& file) {
  // A stream, because files under /proc report a size of zero.
  std::ostringstream text;
  if (is_file(file)) text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const Path& file, std::string_view text, bool executable) {
  replace_file(file, text, executable, true);
}

void refresh_file(const Path& file, std::string_view text, bool executable) {
  replace_file(file, text, executable, false);
}

void refresh_link(const Path& link, const Path& target) {
  if (os::info(link).kind == os::FileInfo::Kind::link) return;
  remove_tree(link);
  fs::create_symlink(target, link);
}

void copy_bytes(const Path& from, const Path& to) {
  FileBlob source(from);
  const os::File copy(to, os::File::Mode::replace);
  source.for_each_chunk([&](std::string_view bytes) { copy.write(bytes); });
}

bool have_same_bytes(const Path& left, const Path& right) {
  if (!is_file(left) || !is_file(right)) return false;
  if (fs::equivalent(left, right)) return true;
  FileBlob first(left);
  FileBlob second(right);
  constexpr size_t chunk = size_t{1} << 20;
  bool same = first.size() == second.size();
  for (uint64_t offset = 0; same && offset < first.size(); offset += chunk)
    same = first.read(offset, chunk) == second.read(offset, chunk);
  return same;
}

bool is_file(const Path& path) {
  std::error_code ignored;
  return fs::is_regular_file(os::long_path(path), ignored);
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(os::long_path(path), ignored);
}

void make_folders(const Path& folder) {
  if (folder.empty() || is_folder(folder)) return;
  if (folder.has_relative_path()) make_folders(folder.parent_path());
  os::make_folder(folder);
}

std::vector<Path> list_folder(const Path& folder) {
  std::vector<Path> paths = os::names_in(folder);
  std::ranges::sort(paths);
  for (Path& path : paths) path = folder / path;
  return paths;
}

std::vector<Path> list_tree(const Path& folder) {
  std::vector<Path> paths;
  for (const Path& path : list_folder(folder)) {
    if (os::info(path).kind == os::FileInfo::Kind::folder) {
      append(paths, list_tree(path));
    } else {
      paths.push_back(path);
    }
  }
  return paths;
}

uint64_t tree_size(const Path& folder) {
  uint64_t bytes = 0;
  for (const Path& path : list_tree(folder)) bytes += os::info(path).size;
  return bytes;
}

void remove_tree(const Path& path) {
  const os::FileInfo::Kind kind = os::info(path).kind;
  if (kind == os::FileInfo::Kind::missing) return;
  if (kind == os::FileInfo::Kind::folder) {
    os::make_removable(path);
    for (const Path& child : list_folder(path)) remove_tree(child);
  }
  os::remove(path);
}

bool is_safe_relative(std::string_view name) {
  if (name.empty() || name.size() > 1024) return false;
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == '\\'; })) {
    return false;
  }
  const bool has_drive = name.size() > 1 && name[1] == ':';
  if (has_drive || (os::windows && has_text(name, ":"))) return false;
  const std::string enclosed = fmt::format("/{}/", name);
  return !has_text(enclosed, "//") && !has_text(enclosed, "/./") && !has_text(enclosed, "/../") &&
         !has_text(enclosed, "/.. ");
}

bool is_inside(const Path& path, const Path& folder) {
  const Path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

Path normal_path(const Path& path) {
  const Path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool can_create(const Path& file) {
  Path folder = file.parent_path();
  while (!is_folder(folder) && folder.has_relative_path()) folder = folder.parent_path();
  return os::can_write(folder);
}

void require_space(const Path& folder, uint64_t bytes, const std::string& hint) {
  std::error_code unknown;
  const uint64_t free = fs::space(folder, unknown).available;
  if (!unknown && free < bytes) {
    throw Error(
        "not enough disk space in " + folder.string(),
        fmt::format("about {} is needed, and {} is free", human_size(bytes), human_size(free)),
        hint);
  }
}

}  // namespace provision
