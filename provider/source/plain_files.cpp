#include "source/plain_files.hpp"

#include <fmt/format.h>

#include "catalog/components.hpp"
#include "catalog/series.hpp"

namespace provision {
namespace {

// The file name contains the CUDA minor that it was built with, so try every minor of that major.
std::optional<Archive> file_by_pattern(const Server& server, const std::string& product,
                                       const Version& release, const Version& cuda,
                                       const Platform& platform) {
  const std::string pattern = file_pattern_of(product, platform);
  const Version version = full_file_version(product, release);
  if (pattern.empty() || version.size() < (has_text(pattern, "{version}") ? 4U : 3U))
    return std::nullopt;
  std::vector<Series> newest_first = all_series();
  std::ranges::reverse(newest_first);
  for (const Series& series : newest_first) {
    if (series.version.part(0) != cuda.part(0)) continue;
    std::string path = replace_all(pattern, "{cuda}", series.version.str());
    path = replace_all(replace_all(path, "{version}", version.str()), "{release}",
                       version.first(3).str());
    if (!server.size_of(path)) continue;
    return installer_archive(
        {.product = product, .version = version, .cuda = series.version, .path = path});
  }
  return std::nullopt;
}

}  // namespace

Archive installer_archive(const Installer& installer) {
  return {.origin = UnlistedFile{installer.path, installer.md5},
          .name = installer.product + (installer.patch ? "-patch" : ""),
          .version = installer.version.str(),
          .product = installer.product,
          .release = installer.version.first(3).str(),
          .file = Path(installer.path).filename().string(),
          .sha256 = installer.sha256,
          .size = installer.size};
}

ProductOffer plain_file_offer(const Server& server, const std::string& product,
                              const Version& release, const Version& cuda,
                              const Platform& platform) {
  // Prefer a build for this exact CUDA minor to one that works with the whole major.
  const Installer* best = nullptr;
  Versions built_for;
  for (const Installer& installer : installers()) {
    if (installer.product != product || installer.platform != platform.name ||
        !release.covers(installer.version))
      continue;
    built_for.push_back(installer.cuda);
    const bool serves_major = installer.cuda.part(0) == cuda.part(0) &&
                              serves_whole_major(product, installer.version, installer.cuda);
    if (installer.cuda.covers(cuda) || (best == nullptr && serves_major)) best = &installer;
  }
  if (best != nullptr) return {best->version, {installer_archive(*best)}};
  if (const auto archive = file_by_pattern(server, product, release, cuda, platform))
    return {Version::leading(archive->version), {*archive}};
  throw Error(
      Error::Kind::not_found,
      fmt::format("NVIDIA has no {} {} for CUDA {} on {}", product_title(product), release.str(),
                  cuda.first(2).str(), platform.name),
      built_for.empty() ? "" : "the builds with a published hash are for CUDA " + join(built_for),
      "choose another version");
}

}  // namespace provision
