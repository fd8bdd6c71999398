#include "source/apt.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

// A package's version is "11.8.89~11.8.0-5", and its source's is the release, "11.8.0-5".
std::string toolkit_release(StringMap& record) {
  const std::string source = record["source"].empty() ? record["package"] : record["source"];
  if (!source.starts_with("nvidia-cuda-toolkit")) return {};
  return Version::leading(has_text(source, "(") ? text_after(source, "(", ")") : record["version"])
      .str();
}

}  // namespace

// Every version of each, newest first.
Archives AptSource::packages(const Strings& patterns, const Platform& platform) {
  if (platform.debian_architecture.empty()) return {};
  const std::string key = platform.name + join(patterns);
  if (shown_.contains(key)) return shown_[key];
  Archives archives;
  for (StringMap& record : client_.show(patterns, platform.debian_architecture)) {
    if (!is_sha256(record["sha256"])) continue;
    archives.push_back({.source = "apt",
                        .name = record["package"],
                        .version = record["version"],
                        .release = toolkit_release(record),
                        .file = Path(record["filename"]).filename().string(),
                        .sha256 = record["sha256"],
                        .size = std::strtoull(record["size"].c_str(), nullptr, 10),
                        .build = platform.debian_architecture,
                        .distribution = Distribution::host().name()});
  }
  std::stable_sort(archives.begin(), archives.end(),
                   [](const auto& a, const auto& b) { return a.name < b.name; });
  return shown_[key] = archives;
}

Versions AptSource::releases(const std::string& product, const Version& /*wanted*/,
                             const Version& /*cuda*/, const Platform& platform) {
  Versions found;
  if (product != "cuda") return found;
  for (const Archive& archive : packages({"nvidia-cuda-toolkit"}, platform))
    found.push_back(Version::leading(archive.release));
  return newest_first(found);
}

Archives AptSource::toolkit_archives(const Version& release, const std::string& component,
                                     const Platform& platform) {
  const Component* known = find_component(component);
  if (known == nullptr || (known->apt.empty() && known->folded_before.empty()))
    throw lacking("has no " + component);
  Archives archives;
  for (const std::string& pattern : known->apt) {
    Strings names;
    for (Archive archive : packages({pattern}, platform)) {
      // Thrust, CUB and libcu++ are packaged apart, and so carry no release.
      if ((archive.release != release.str() && !archive.release.empty()) ||
          contains(names, archive.name))
        continue;
      names.push_back(archive.name);
      archive.release = release.str();
      archives.push_back(archive);
    }
    if (names.empty() && component != "cccl")
      throw lacking(fmt::format("has no {} for CUDA {}", component, release.str()));
  }
  return archives;
}

Offer AptSource::product_offer(const std::string& product, const Version& /*release*/,
                               const Version& /*cuda*/, const Platform& /*platform*/) {
  throw lacking("has no " + product);
}

Path AptSource::download(const Archive& archive, const Path& folder) {
  if (archive.distribution != Distribution::host().name()) {
    throw unavailable(fmt::format("the lock pins {} from {}, and this machine runs {}",
                                  archive.name, archive.distribution, Distribution::host().name()),
                      "use a mirror that `cuda-provision mirror` made there, or run "
                      "`cuda-provision lock --update`");
  }
  return client_.download(archive, folder);
}

Archives AptSource::compiler_packages(const Strings& patterns, int major) {
  Archives archives;
  for (const Archive& archive : packages(patterns, Platform::host())) {
    if (archives.empty() || archives.back().name != archive.name) archives.push_back(archive);
  }
  const bool has_driver = std::any_of(archives.begin(), archives.end(),
                                      [](const auto& a) { return a.name.starts_with("g++"); });
  return has_driver ? archives : PackageSource::gcc_archives(major);
}

Archives AptSource::gcc_archives(int major) {
  // From GCC 13 the programs sit in packages that are named for the triplet.
  const std::string triplet = replace_all(Platform::host().triplet, "_", "-");
  return compiler_packages({fmt::format("(g[+][+]|gcc|cpp)-{}(-{})?", major, triplet),
                            fmt::format("lib(stdc[+][+]|gcc)-{}-dev", major)},
                           major);
}

Archives AptSource::cross_gcc_archives(int major, const Platform& target) {
  return compiler_packages(
      {fmt::format("(g[+][+]|gcc|cpp)-{}-{}", major, replace_all(target.triplet, "_", "-")),
       fmt::format("lib(stdc[+][+]|gcc)-{}-dev-{}-cross", major, target.debian_architecture)},
      major);
}

}  // namespace provision
