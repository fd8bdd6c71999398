#include "source/apt.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

// The CUDA release is in the version of the source package ("11.8.0-5"), not in that of the binary
// package ("11.8.89~11.8.0-5").
std::string toolkit_release(StringMap& record) {
  const std::string source = record["source"].empty() ? record["package"] : record["source"];
  if (!source.starts_with("nvidia-cuda-toolkit")) return {};
  return Version::leading(has_text(source, "(") ? text_after(source, "(", ")") : record["version"])
      .str();
}

// The machine's own suite comes first, and has an empty codename.
std::vector<Suite> usable_suites() {
  const Distribution host = Distribution::host();
  std::vector<Suite> suites = older_suites(host, Version::leading(os::glibc_version()));
  suites.insert(suites.begin(), {host.name(), ""});
  return suites;
}

// In package names, x86_64 is spelled x86-64.
std::string package_triplet(const Platform& platform) {
  return replace_all(platform.triplet, "_", "-");
}

}  // namespace

Archives AptSource::packages(const Suite& suite, const Strings& patterns,
                             const Platform& platform) {
  if (platform.debian_architecture.empty()) return {};
  const std::string key = join({suite.codename, platform.name, join(patterns)});
  if (shown_.contains(key)) return shown_[key];
  std::vector<StringMap> records;
  try {
    records = client_.show(patterns, {suite.codename, platform.debian_architecture});
  } catch (const Error& problem) {
    // An older suite may be unreadable: mirrors drop old suites, and keyrings drop their keys.
    if (suite.codename.empty() || find_program("apt-get").empty()) throw;
    unreadable_suites_[suite.codename] = problem.cause;
  }
  Archives archives;
  for (StringMap& record : records) {
    if (!is_sha256(record["sha256"])) continue;
    archives.push_back({.origin = AptPackage{platform.debian_architecture, suite.name},
                        .name = record["package"],
                        .version = record["version"],
                        .release = toolkit_release(record),
                        .file = Path(record["filename"]).filename().string(),
                        .sha256 = record["sha256"],
                        .size = std::strtoull(record["size"].c_str(), nullptr, 10)});
  }
  std::ranges::stable_sort(archives, [](const auto& a, const auto& b) { return a.name < b.name; });
  return shown_[key] = archives;
}

Error AptSource::not_found_in_any_suite(const std::string& what) const {
  Error error = not_found(what);
  Strings causes;
  for (const auto& [codename, why] : unreadable_suites_)
    causes.push_back(fmt::format("its suite {} cannot be read: {}", codename, why));
  error.cause = join(causes, "\n");
  return error;
}

Versions AptSource::toolkit_releases(const Suite& suite, const Platform& platform) {
  Versions found;
  for (const Archive& archive : packages(suite, {"nvidia-cuda-toolkit"}, platform))
    found.push_back(Version::leading(archive.release));
  return found;
}

Versions AptSource::releases(const std::string& product, const Version& wanted,
                             const Version& /*cuda*/, const Platform& platform) {
  Versions found;
  if (product != "cuda") return found;
  const auto is_wanted = [&](const Version& release) { return wanted.overlaps(release); };
  for (const Suite& suite : usable_suites()) {
    append(found, toolkit_releases(suite, platform));
    // Stop at the first suite that has it, because each suite's lists take seconds to fetch.
    if (!wanted.empty() && std::ranges::any_of(found, is_wanted)) return newest_first(found);
  }
  if (!wanted.empty() && !unreadable_suites_.empty())
    throw not_found_in_any_suite("has no CUDA " + wanted.str());
  return newest_first(found);
}

Archives AptSource::toolkit_archives(const Version& release, const std::string& component,
                                     const Platform& platform) {
  const Component* known = find_component(component);
  if (known == nullptr || (known->apt.empty() && known->folded_before.empty()))
    throw not_found("has no " + component);
  const std::vector<Suite> suites = usable_suites();
  const auto suite = std::ranges::find_if(suites, [&](const Suite& candidate) {
    return contains(toolkit_releases(candidate, platform), release);
  });
  if (suite == suites.end()) throw not_found_in_any_suite("has no CUDA " + release.str());
  Archives archives;
  for (const std::string& pattern : known->apt) {
    const bool is_optional = pattern.starts_with('?');
    Strings names;
    for (Archive archive : packages(*suite, {pattern.substr(is_optional ? 1 : 0)}, platform)) {
      // Thrust, CUB and libcu++ come from other source packages, so they name no CUDA release.
      if ((archive.release != release.str() && !archive.release.empty()) ||
          contains(names, archive.name))
        continue;
      names.push_back(archive.name);
      archive.release = release.str();
      archives.push_back(archive);
    }
    if (names.empty() && !is_optional)
      throw not_found(fmt::format("has no {} for CUDA {}", component, release.str()));
  }
  return archives;
}

ProductOffer AptSource::product_offer(const std::string& product, const Version& /*release*/,
                                      const Version& /*cuda*/, const Platform& /*platform*/) {
  throw not_found("has no " + product);
}

void AptSource::download(const Archives& archives, const Path& folder) {
  const std::vector<Suite> suites = usable_suites();
  std::map<std::pair<std::string, std::string>, Archives> by_lists;
  for (const Archive& archive : archives) {
    const auto& package = std::get<AptPackage>(archive.origin);
    const auto suite = std::ranges::find_if(
        suites, [&](const Suite& usable) { return usable.name == package.distribution; });
    if (suite == suites.end()) {
      throw unavailable(
          fmt::format("the lock pins {} from {}, and this machine runs {}", archive.name,
                      package.distribution, Distribution::host().name()),
          "use a mirror that `cuda-provision mirror` made there, or run "
          "`cuda-provision lock --update`");
    }
    by_lists[{suite->codename, package.architecture}].push_back(archive);
  }
  for (const auto& [lists, packages] : by_lists)
    client_.download(packages, {lists.first, lists.second}, folder);
}

Archives AptSource::newest_packages(const Suite& suite, const Strings& patterns) {
  Archives archives;
  for (const Archive& archive : packages(suite, patterns, Platform::host().generic())) {
    if (archives.empty() || archives.back().name != archive.name) archives.push_back(archive);
  }
  return archives;
}

Archives AptSource::gcc_archives(int major, const Platform& target) {
  const bool cross = !target.same_machine(Platform::host());
  const Strings patterns{
      // From GCC 13 on, even the native compiler is in packages that are named after the triplet.
      fmt::format("(g[+][+]|gcc|cpp)-{}(-{}){}", major, package_triplet(target), cross ? "" : "?"),
      fmt::format("lib(stdc[+][+]|gcc)-{}-dev{}", major,
                  cross ? "-" + target.generic().debian_architecture + "-cross" : ""),
      // GCC's own programs load these. The machine may have other versions, or none.
      "lib(isl|mpc|mpfr)[0-9]+"};
  for (const Suite& suite : usable_suites()) {
    Archives archives = newest_packages(suite, patterns);
    if (std::ranges::any_of(archives,
                            [](const Archive& archive) { return archive.name.starts_with("g++"); }))
      return archives;
  }
  throw not_found_in_any_suite(fmt::format("has no GCC {}", major));
}

Archives AptSource::glibc_header_archives(const Version& older_than, const Platform& target) {
  const std::string name = target.same_machine(Platform::host())
                               ? "libc6-dev"
                               : "libc6-dev-" + target.generic().debian_architecture + "-cross";
  for (const Suite& suite : usable_suites()) {
    if (suite.codename.empty() || suite.glibc >= older_than) continue;
    Archives archives = newest_packages(suite, {name});
    if (!archives.empty()) return archives;
  }
  throw not_found_in_any_suite("has no headers of a glibc before " + older_than.str());
}

}  // namespace provision
