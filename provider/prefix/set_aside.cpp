#include "prefix/set_aside.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

// Each call gets a new numbered folder, so that nothing is overwritten.
Path new_place(const Path& prefix_folder) {
  const Path parent = prefix_folder / "set-aside";
  make_folders(parent);
  for (size_t number = list_folder(parent).size() + 1;; ++number) {
    Path place = parent / std::to_string(number);
    if (!fs::create_directory(place)) continue;
    os::share_like_parent(place);
    return place;
  }
}

}  // namespace

void set_aside(const std::vector<Path>& paths, const Path& prefix_folder) {
  if (paths.empty()) return;
  const Path place = new_place(prefix_folder);
  Strings lines;
  for (const Path& path : paths) {
    const Path kept = place / path.lexically_relative(prefix_folder);
    make_folders(kept.parent_path());
    os::rename(path, kept);
    lines.push_back(kept.string());
  }
  constexpr size_t most_lines = 10;
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.push_back(fmt::format("and {} more in {}", paths.size() - most_lines, place.string()));
  }
  report::warn("what was changed or added by hand has been moved aside, and is not in use:\n  " +
               join(lines, "\n  "));
}

bool drop_duplicates(const Path& copy, const Path& original) {
  const os::FileInfo::Kind kind = os::info(copy).kind;
  if (kind == os::FileInfo::Kind::missing) return false;
  // `original` may be a link to this very file, which is then the only copy.
  std::error_code dangling;
  if (fs::canonical(copy, dangling) == fs::canonical(original, dangling)) return true;
  bool any_left = kind != os::FileInfo::Kind::folder && !have_same_bytes(copy, original);
  if (kind == os::FileInfo::Kind::folder) {
    for (const Path& child : list_folder(copy))
      any_left |= drop_duplicates(child, original / child.filename());
  }
  if (!any_left) remove_tree(copy);
  return any_left;
}

}  // namespace provision
