// Dotted version numbers such as 12.9.1, and ranges of them.

#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace provision {

// The empty version means "any version".
class Version {
 public:
  Version() = default;
  explicit Version(std::vector<int> parts) : parts_(std::move(parts)) {}

  // Returns nothing unless the whole text is a version.
  static std::optional<Version> parse(std::string_view text);
  // The version that the text starts with, as in "11.8.89~deb12"; empty if there is none.
  static Version leading(std::string_view text);

  [[nodiscard]] bool empty() const { return parts_.empty(); }
  [[nodiscard]] size_t size() const { return parts_.size(); }
  [[nodiscard]] int part(size_t index) const { return index < size() ? parts_[index] : 0; }
  [[nodiscard]] Version first(size_t count) const;
  [[nodiscard]] std::string str() const;

  // Whether this version is a prefix of the other: 9.1 covers 9.1.1, but not 9.10.
  [[nodiscard]] bool covers(const Version& other) const;
  [[nodiscard]] bool overlaps(const Version& other) const {
    return covers(other) || other.covers(*this);
  }

  bool operator==(const Version& other) const { return parts_ == other.parts_; }
  std::strong_ordering operator<=>(const Version& other) const { return parts_ <=> other.parts_; }

 private:
  static Version take(std::string_view& text);

  std::vector<int> parts_;
  std::string spelling_;  // keeps leading zeros, as in the driver version 580.65.06
};

// Includes both ends, and every version that they cover. An empty end is unbounded.
struct VersionRange {
  Version oldest;
  Version newest;

  // `version` may be partial.
  [[nodiscard]] bool has(const Version& version) const {
    return (version >= oldest || version.covers(oldest)) &&
           (version <= newest || newest.covers(version));
  }
};

using Versions = std::vector<Version>;

Versions newest_first(Versions versions);
std::string join(const Versions& versions);
// The known version to suggest for one that does not exist.
Version nearest(const Version& wanted, const Versions& known);

}  // namespace provision
