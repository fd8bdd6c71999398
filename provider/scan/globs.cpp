#include "scan/globs.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

std::string with_stars_only(std::string pattern) {
  for (size_t open = pattern.find('['); open != std::string::npos;
       open = pattern.find('[', open + 1)) {
    if (const size_t close = pattern.find(']', open); close != std::string::npos)
      pattern.replace(open, close - open + 1, "*");
  }
  return replace_all(pattern, "?", "*");
}

// `parts` are the patterns for the levels below the folder.
void add_matching_files(const Path& folder, std::span<const std::string> parts, bool is_recursive,
                        Strings& matches) {
  for (const Path& name : os::names_in(folder)) {
    const Path path = folder / name;
    const bool fits = glob_match(parts.front(), name.string());
    if (fits && parts.size() == 1) matches.push_back(path.generic_string());
    // Skip hidden folders. A prefix in .cuda has headers and sources too.
    if (name.string().starts_with('.')) continue;
    if (fits && parts.size() > 1) {
      add_matching_files(path, parts.subspan(1), is_recursive, matches);
    } else if (parts.size() == 1 && is_recursive &&
               os::info(path).kind == os::FileInfo::Kind::folder) {
      add_matching_files(path, parts, is_recursive, matches);
    }
  }
}

}  // namespace

Strings files_matching(const Path& pattern, bool is_recursive, const Path& limit) {
  const Path normal = pattern.lexically_normal();
  Path base = normal.parent_path();
  Strings parts{with_stars_only(normal.filename().string())};
  for (; !is_folder(base) && base.has_relative_path(); base = base.parent_path())
    parts.insert(parts.begin(), with_stars_only(base.filename().string()));
  Strings matches;
  add_matching_files(base, parts, is_recursive && is_inside(base, limit), matches);
  std::ranges::sort(matches);
  return matches;
}

}  // namespace provision
