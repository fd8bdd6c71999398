#include "source/archive.hpp"

#include <array>

namespace provision {
namespace {

// In the order of SourceKind.
constexpr std::array source_kind_names{"nvidia", "conda", "pip", "apt", "files", "micromamba"};

SourceKind source_of(const RedistArchive& /*origin*/) { return SourceKind::nvidia; }
SourceKind source_of(const UnlistedFile& /*origin*/) { return SourceKind::nvidia; }
SourceKind source_of(const CondaBuild& /*origin*/) { return SourceKind::conda; }
SourceKind source_of(const Wheel& /*origin*/) { return SourceKind::pip; }
SourceKind source_of(const AptPackage& /*origin*/) { return SourceKind::apt; }
SourceKind source_of(const UsersFile& /*origin*/) { return SourceKind::files; }
SourceKind source_of(const MicromambaRelease& /*origin*/) { return SourceKind::micromamba; }

}  // namespace

std::string name_of(SourceKind source) { return source_kind_names.at(static_cast<size_t>(source)); }

std::optional<SourceKind> source_named(const std::string& name) {
  for (size_t i = 0; i < source_kind_names.size(); ++i) {
    if (name == source_kind_names.at(i)) return static_cast<SourceKind>(i);
  }
  return std::nullopt;
}

SourceKind Archive::source() const {
  return std::visit([](const auto& its_origin) { return source_of(its_origin); }, origin);
}

bool Archive::serves_any_of(const Strings& wanted) const {
  return std::ranges::any_of(
      components, [&](const std::string& component) { return contains(wanted, component); });
}

void add_archive(Archives& archives, Archive archive, const std::string& component) {
  auto known = std::ranges::find_if(archives, [&](const Archive& other) {
    return other.file == archive.file && other.sha256 == archive.sha256;
  });
  if (known == archives.end()) known = archives.insert(known, std::move(archive));
  add_once(known->components, component);
}

}  // namespace provision
