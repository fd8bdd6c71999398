#include "source/nvidia.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"
#include "source/plain_files.hpp"
#include "source/request.hpp"

namespace provision {
namespace {

Error nvidia_lacks(const std::string& what, const std::string& cause = "") {
  return {Error::Kind::not_found, "NVIDIA has no " + what, cause, "choose another version"};
}

}  // namespace

const Strings& NvidiaSource::listed_labels(const std::string& product) {
  if (!listed_.contains(product)) {
    Strings& labels = listed_[product];
    try {
      labels = labels_in_index(server_.index(redist_folder(product)));
    } catch (const Error& problem) {
      // Many mirrors have no folder index. If the server is unreachable, reading the manifest will
      // report that.
      if (!problem.allows_next_source()) throw;
      report::detail(fmt::format("{}: {}", problem.what(), problem.cause));
    }
  }
  return listed_[product];
}

// The releases in the server's folder listing, which may be newer than the catalog.
Versions NvidiaSource::releases_in_index(const std::string& product) {
  const Versions known = known_releases(product);
  Versions listed;
  for (const std::string& label : listed_labels(product)) listed.push_back(Version::leading(label));
  Versions releases;
  for (const Version& label : listed) {
    const bool repeats_a_label =
        label.size() > 3 && (contains(listed, label.first(3)) || contains(known, label.first(3)));
    if (!repeats_a_label && !predates_manifests(product, label)) releases.push_back(label);
  }
  return releases;
}

// The updates of `wanted` whose manifests turn out to exist.
Versions NvidiaSource::guessed_releases(const std::string& product, const Version& wanted) {
  constexpr int last_update_tried = 3;
  const bool names_update = wanted.size() >= 3;
  Versions found;
  for (int update = wanted.part(2); names_update || update <= last_update_tried; ++update) {
    const Version guess({wanted.part(0), wanted.part(1), update});
    try {
      manifest(product, guess.str());
      found.push_back(guess);
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::not_found) throw;
    }
    if (names_update) break;
  }
  return found;
}

Versions NvidiaSource::releases(const std::string& product, const Version& wanted,
                                const Version& /*cuda*/, const Platform& platform) {
  Versions labels = known_releases(product);
  const Versions known = labels;
  const auto fits = [&](const Version& label) { return wanted.overlaps(label); };
  const bool is_known = std::ranges::any_of(known, fits);
  // Only the newest majors still get updates, so for older ones the catalog is complete.
  const bool may_grow = known.empty() || wanted.empty() ||
                        wanted.part(0) >= known.front().part(0) - (product == "cuda" ? 1 : 0);
  if (!is_known || (wanted.size() < 3 && may_grow)) {
    append(labels, releases_in_index(product));
  }
  // A release that no manifest lists may still be found through the pattern of its file name.
  if (!is_known && wanted.size() >= 3 && product != "cuda" &&
      !file_pattern_of(product, platform).empty())
    labels.push_back(wanted);
  // A release that is in neither the catalog nor the index may still have a manifest, so guess its
  // name.
  if (std::ranges::none_of(labels, fits) && !wanted.empty() && !predates_manifests(product, wanted))
    append(labels, guessed_releases(product, wanted));
  return newest_first(labels);
}

const Manifest& NvidiaSource::manifest(const std::string& product, const std::string& label) {
  const std::string path = redist_folder(product) + "/" + Manifest::file_name(label);
  if (!manifests_.contains(path)) {
    manifests_.emplace(
        path, Manifest(product, Version::leading(label), server_.read(path, max_json_bytes)));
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

  const Manifest& listing = manifest("cuda", release.str());
  Strings platforms;
  for (const std::string& name : known != nullptr ? known->nvidia : Strings{component}) {
    if (auto archive = listing.archive(name, platform.name, release)) return {*archive};
    append(platforms, listing.platforms(name));
  }
  if (component == compat_component) {
    if (auto archive = compat_among_drivers(release, platform)) return {*archive};
    throw nvidia_lacks(what, cudas_with_compat(platform));
  }
  if (known == nullptr && platforms.empty()) throw_unknown_component(component);
  if (known != nullptr && platforms.empty() && !known->folded_before.empty()) return {};
  throw nvidia_lacks(what, platforms.empty() ? "" : "it is built for " + join(platforms));
}

// From CUDA 13.4 on, compat is listed in a driver's manifest, with one archive for each CUDA X.Y.
std::optional<Archive> NvidiaSource::compat_among_drivers(const Version& release,
                                                          const Platform& platform) {
  if (compat_supplier(release, platform) != CompatSupplier::nvidia) return std::nullopt;
  const std::string drivers = "nvidia-driver";
  Strings labels = compat_driver_labels();
  for (const std::string& label : listed_labels(drivers)) add_once(labels, label);
  for (const std::string& label : labels) {
    if (Version::leading(label).part(0) < full_driver_floor(release, false).part(0)) continue;
    try {
      auto archive =
          manifest(drivers, label)
              .archive(find_component(compat_component)->nvidia.front(), platform.name, release);
      if (!archive || !has_text(archive->file, "_cuda" + release.first(2).str() + "-")) continue;
      // We treat it as part of the toolkit, so its path must be relative to the toolkit's
      // manifests.
      archive->origin = RedistArchive{"../../" + drivers + "/redist/" +
                                      archive->from<RedistArchive>()->relative_path};
      archive->product = "cuda";
      archive->release = release.str();
      return archive;
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::not_found) throw;
    }
  }
  return std::nullopt;
}

// NCCL has one manifest for each CUDA major, with a label such as 2.32.6-cuda12.9.
std::string NvidiaSource::label_for(const std::string& product, const Version& release,
                                    const Version& cuda) {
  if (!is_listed_in_part(product)) return release.str();
  Strings labels = listed_labels(product);
  if (contains(labels, release.str())) return release.str();
  append(labels, label_spellings(product));
  const std::string start = fmt::format("{}-cuda{}.", release.str(), cuda.part(0));
  const auto found = std::ranges::find_if(
      labels, [&](const std::string& label) { return label.starts_with(start); });
  return found == labels.end() ? release.str() : *found;
}

ProductOffer NvidiaSource::manifest_offer(const std::string& product, const Version& release,
                                          const Version& cuda, const Platform& platform) {
  const Component& component = *find_component(product);
  const std::string label = label_for(product, release, cuda);
  const Manifest& listing = manifest(product, label);
  const std::string what = fmt::format("{} {} for CUDA {} on {}", component.title, release.str(),
                                       cuda.part(0), platform.name);
  Archives archives;
  for (const std::string& name : component.nvidia) {
    if (auto archive = listing.archive(name, platform.name, cuda); archive && archives.empty())
      archives.push_back(*archive);
  }
  if (archives.empty()) {
    const Strings platforms = listing.platforms(component.nvidia.front());
    throw nvidia_lacks(what, platforms.empty() || contains(platforms, platform.name)
                                 ? ""
                                 : "it is built for " + join(platforms));
  }
  // The manifests of two CUDA majors may name the same path. The size shows whose file is really
  // there.
  if (const Archive& archive = archives.front(); label != release.str()) {
    const uint64_t size = server_.size_of(server_path(archive)).value_or(0);
    if (size != 0 && size != archive.size.value_or(size))
      throw nvidia_lacks(what, "the path in its manifest holds the build for another CUDA");
  }
  for (const std::string& name : component.nvidia_extras) {
    if (auto archive = listing.archive(name, platform.name, cuda)) archives.push_back(*archive);
  }
  if (component.version_is_label)
    return {Version({release.part(0), release.part(1), release.part(2)}), archives};
  return {Version::leading(archives.front().version), archives};
}

ProductOffer NvidiaSource::product_offer(const std::string& product, const Version& release,
                                         const Version& cuda, const Platform& platform) {
  if (predates_manifests(product, release))
    return plain_file_offer(server_, product, release, cuda, platform);
  try {
    return manifest_offer(product, release, cuda, platform);
  } catch (const Error& problem) {
    if (problem.kind != Error::Kind::not_found || file_pattern_of(product, platform).empty()) throw;
    report::detail(problem.with_cause());
    return plain_file_offer(server_, product, release, cuda, platform);
  }
}

}  // namespace provision
