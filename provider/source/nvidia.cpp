#include "source/nvidia.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "source/request.hpp"

namespace provision {
namespace {

bool predates_manifests(const std::string& product, const Version& release) {
  const bool has_installers =
      std::any_of(installers().begin(), installers().end(),
                  [&](const Installer& installer) { return installer.product == product; });
  return has_installers && release < known_labels(product).back();
}

Archive installer_archive(const Installer& installer) {
  return {.origin = OldInstaller{installer.path, installer.md5},
          .name = installer.product + (installer.patch ? "-patch" : ""),
          .version = installer.version.str(),
          .product = installer.product,
          .release = installer.version.first(3).str(),
          .file = Path(installer.path).filename().string(),
          .sha256 = installer.sha256};
}

Error nvidia_lacks(const std::string& what, const std::string& cause = "") {
  return {Error::Kind::lacking, "NVIDIA has no " + what, cause, "choose another version"};
}

// A build for the very CUDA minor comes before one that serves its whole major.
Offer old_product_offer(const std::string& product, const Version& release, const Version& cuda,
                        const Platform& platform) {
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
  if (best == nullptr) {
    throw nvidia_lacks(fmt::format("{} {} for CUDA {} on {}", product_title(product), release.str(),
                                   cuda.first(2).str(), platform.name),
                       built_for.empty()
                           ? ""
                           : "the builds with a published hash are for CUDA " + join(built_for));
  }
  return {best->version, {installer_archive(*best)}};
}

}  // namespace

const Versions& NvidiaSource::listed_labels(const std::string& product) {
  if (!listed_.contains(product)) {
    Versions& labels = listed_[product];
    try {
      labels = labels_in_index(server_.index(redist_folder(product)));
    } catch (const Error& problem) {
      // Many mirrors have no index. If the server is out of reach, the manifest will show it.
      if (!problem.allows_next_source()) throw;
      report::detail(fmt::format("{}: {}", problem.what(), problem.cause));
    }
  }
  return listed_[product];
}

Versions NvidiaSource::releases(const std::string& product, const Version& wanted,
                                const Version& /*cuda*/, const Platform& /*platform*/) {
  Versions labels = known_releases(product);
  const Versions known = labels;
  const auto fits = [&](const Version& label) { return wanted.overlaps(label); };
  const bool is_known = std::any_of(known.begin(), known.end(), fits);
  // Only the newest majors still get updates, so for the rest the catalog is the whole story.
  const bool may_grow = known.empty() || wanted.empty() ||
                        wanted.part(0) >= known.front().part(0) - (product == "cuda" ? 1 : 0);
  if (!is_known || (wanted.size() < 3 && may_grow)) {
    const Versions& listed = listed_labels(product);
    for (const Version& label : listed) {
      const bool repeats_a_label =
          label.size() > 3 && (contains(listed, label.first(3)) || contains(known, label.first(3)));
      if (!repeats_a_label && !predates_manifests(product, label)) labels.push_back(label);
    }
  }
  // A release that neither the catalog nor an index knows may still have its manifest.
  if (std::none_of(labels.begin(), labels.end(), fits) && !wanted.empty() &&
      !predates_manifests(product, wanted)) {
    for (int update = 0; update <= (wanted.size() < 3 ? 3 : 0); ++update) {
      const Version guess(
          {wanted.part(0), wanted.part(1), wanted.size() < 3 ? update : wanted.part(2)});
      try {
        manifest(product, guess);
        labels.push_back(guess);
      } catch (const Error& problem) {
        if (problem.kind != Error::Kind::lacking) throw;
      }
    }
  }
  return newest_first(labels);
}

const Manifest& NvidiaSource::manifest(const std::string& product, const Version& label) {
  const std::string path = redist_folder(product) + "/" + Manifest::file_name(label.str());
  if (!manifests_.contains(path)) {
    manifests_.emplace(path, Manifest(product, label, server_.read(path, max_json_bytes)));
  }
  return manifests_.at(path);
}

Archives NvidiaSource::toolkit_archives(const Version& release, const std::string& component,
                                        const Platform& platform) {
  const Component* known = find_component(component);
  const std::string what =
      fmt::format("{} in CUDA {} for {}", component, release.str(), platform.name);
  if (predates_manifests("cuda", release)) {
    Archives archives;
    for (const Installer& installer : installers()) {
      if (installer.product == "cuda" && installer.version == release &&
          installer.platform == platform.name) {
        archives.push_back(installer_archive(installer));
      }
    }
    if (archives.empty() || known == nullptr || !known->exists_in(release, platform))
      throw nvidia_lacks(what);
    return archives;
  }

  const Manifest& listing = manifest("cuda", release);
  Strings platforms;
  for (const std::string& name : known != nullptr ? known->nvidia : Strings{component}) {
    if (auto archive = listing.archive(name, platform.name, release)) return {*archive};
    append(platforms, listing.platforms(name));
  }
  if (known == nullptr && platforms.empty()) throw_unknown_component(component);
  if (known != nullptr && platforms.empty() && !known->folded_before.empty()) return {};
  throw nvidia_lacks(what, platforms.empty() ? "" : "it is built for " + join(platforms));
}

Offer NvidiaSource::product_offer(const std::string& product, const Version& release,
                                  const Version& cuda, const Platform& platform) {
  if (predates_manifests(product, release))
    return old_product_offer(product, release, cuda, platform);
  const Component& component = *find_component(product);
  const auto archive =
      manifest(product, release).archive(component.nvidia.front(), platform.name, cuda);
  if (!archive) {
    throw nvidia_lacks(fmt::format("{} {} for CUDA {} on {}", component.title, release.str(),
                                   cuda.part(0), platform.name));
  }
  return {Version::leading(archive->version), {*archive}};
}

}  // namespace provision
