#include "base/version.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <cstdlib>
#include <functional>

#include "base/text.hpp"

namespace provision {
namespace {

constexpr size_t max_version_parts = 6;

}  // namespace

Version Version::take(std::string_view& text) {
  const std::string_view whole = text;
  std::vector<int> parts;
  while (parts.size() < max_version_parts && (parts.empty() || text.starts_with('.'))) {
    const std::string_view digits = text.substr(parts.empty() ? 0 : 1);
    int number = 0;
    const auto [end, problem] =
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem != std::errc() || digits.starts_with('-')) break;
    parts.push_back(number);
    text = digits.substr(static_cast<size_t>(end - digits.data()));
  }
  Version version(parts);
  version.spelling_ = whole.substr(0, whole.size() - text.size());
  return version;
}

std::optional<Version> Version::parse(std::string_view text) {
  Version version = take(text);
  if (version.empty() || !text.empty()) return std::nullopt;
  return version;
}

Version Version::leading(std::string_view text) { return take(text); }

Version Version::first(size_t count) const {
  return Version(
      {parts_.begin(), parts_.begin() + static_cast<ptrdiff_t>(std::min(count, size()))});
}

std::string Version::str() const {
  return spelling_.empty() ? fmt::format("{}", fmt::join(parts_, ".")) : spelling_;
}

bool Version::covers(const Version& other) const {
  return size() <= other.size() && std::equal(parts_.begin(), parts_.end(), other.parts_.begin());
}

Versions newest_first(Versions versions) {
  std::ranges::sort(versions, std::greater<>());
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

std::string join(const Versions& versions) {
  Strings pieces;
  for (const Version& version : versions) add_once(pieces, version.str());
  return join(pieces);
}

Version nearest(const Version& wanted, const Versions& known) {
  Version best;
  std::vector<int64_t> best_distance;
  for (const Version& candidate : newest_first(known)) {
    // Only the first part that differs counts towards the distance.
    std::vector<int64_t> distance(wanted.size());
    for (size_t i = 0; i < wanted.size() && (i == 0 || distance[i - 1] == 0); ++i) {
      distance[i] = std::abs(int64_t{candidate.part(i)} - wanted.part(i));
    }
    if (best.empty() || distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best.first(std::max<size_t>(wanted.size(), 2));
}

}  // namespace provision
