#include "lock/changes.hpp"

#include <fmt/format.h>

namespace provision {

Strings describe_changes(const Pin& before, const Pin& after) {
  const Archives old_archives = before.all_archives();
  const Archives new_archives = after.all_archives();
  Strings lines;
  if (before.title() != after.title()) lines.push_back(before.title() + " -> " + after.title());
  const auto label = [](const Archive& a) {
    return fmt::format("{} ({}, sha256 {})", a.version, name_of(a.source()), a.sha256);
  };
  const auto twin = [](const Archives& archives, const Archive& archive) {
    const auto same_bytes = std::ranges::find_if(
        archives, [&](const Archive& a) { return a.sha256 == archive.sha256; });
    return same_bytes != archives.end() ? same_bytes
                                        : std::ranges::find_if(archives, [&](const Archive& a) {
                                            return a.name == archive.name;
                                          });
  };
  for (const Archive& old : old_archives) {
    const auto now = twin(new_archives, old);
    if (now == new_archives.end()) {
      lines.push_back(fmt::format("removed {} {}", old.name, label(old)));
    } else if (now->sha256 != old.sha256) {
      lines.push_back(fmt::format("changed {} {} -> {}", old.name, label(old), label(*now)));
    }
  }
  for (const Archive& now : new_archives) {
    if (twin(old_archives, now) == old_archives.end())
      lines.push_back(fmt::format("added {} {}", now.name, label(now)));
  }
  return lines;
}

}  // namespace provision
