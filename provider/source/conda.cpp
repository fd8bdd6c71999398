#include "source/conda.hpp"

#include <fmt/format.h>

#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

// In the catalog's package names, `@` stands for the target's subdir, and a leading `?` marks a
// package that only some releases have.
std::string conda_package_name(const std::string& pattern, const Platform& platform) {
  return replace_all(replace_all(pattern, "?", ""), "@", platform.conda_subdir);
}

// The lowest version that the package accepts of the first listed dependency that it has.
Version floor_of(const CondaPackage& package, const Strings& dependencies) {
  for (const std::string& name : dependencies) {
    const std::string limit = package.constraint_on(name);
    const size_t digit = limit.find_first_of("0123456789");
    if (digit != std::string::npos) return Version::leading(limit.substr(digit));
  }
  return {};
}

}  // namespace

Versions CondaSource::releases(const std::string& product, const Version& /*wanted*/,
                               const Version& cuda, const Platform& platform) {
  Versions found;
  if (product != "cuda") {
    for (const CondaPackage& package : product_packages(product, cuda, platform))
      found.push_back(package.version);
    return newest_first(found);
  }
  Versions labels = known_labels("cuda");
  for (const CondaPackage& package : client_.builds("cuda-compiler", platform))
    labels.push_back(package.version.first(3));
  for (const CondaPackage& nvcc : client_.builds("cuda-nvcc-tools", platform)) {
    for (const Version& label : labels) {
      if (version_in_release(label, "nvcc", platform) == nvcc.version) found.push_back(label);
    }
  }
  return newest_first(found);
}

// conda-forge has packages of several CUDA updates side by side, so each component's exact version
// must be looked up: in the catalog, or else in the channel's metapackages for that release.
Version CondaSource::version_in_release(const Version& release, const std::string& component,
                                        const Platform& platform) {
  const Component& part = *find_component(component);
  if (component == compat_component) {
    // compat has a driver's version number, and each CUDA X.Y goes with one driver branch.
    for (const CondaPackage& package : client_.builds(part.conda.front(), platform)) {
      if (package.version.part(0) == full_driver_floor(release, false).part(0))
        return package.version;
    }
    throw not_found(
        fmt::format("has no compat for CUDA {}; {}", release.str(), cudas_with_compat(platform)));
  }
  if (Version known = component_version(release, component); !known.empty()) return known;
  if (!part.folded_before.empty()) return version_in_release(release, "nvcc", platform);

  Strings names{replace_all(part.nvidia.front(), "_", "-")};
  names.push_back(names.front() + "-dev");
  for (const std::string& pattern : part.conda)
    names.push_back(conda_package_name(pattern, platform));
  for (const char* group : {"cuda-compiler", "cuda-libraries-dev", "cuda-command-line-tools",
                            "cuda-visual-tools", "cuda-toolkit"}) {
    for (const CondaPackage& package : client_.builds(group, platform)) {
      for (const std::string& name : names) {
        Version pinned = Version::leading(package.constraint_on(name));
        if (package.version == release && !pinned.empty()) return pinned;
      }
    }
  }
  return {};
}

Archives CondaSource::packages_of(const Version& release, const std::string& component,
                                  const Strings& names, const Platform& platform) {
  const Version version = version_in_release(release, component, platform);
  Archives archives;
  for (const std::string& pattern : names) {
    const std::string name = conda_package_name(pattern, platform);
    const auto builds = client_.builds(name, platform);
    // Some builds of cuda-gdb link to conda's Python, which we do not install.
    const auto build = std::ranges::find_if(builds, [&](const CondaPackage& b) {
      return b.version == version && b.constraint_on("python_abi").empty();
    });
    if (build != builds.end()) {
      archives.push_back(build->archive);
      archives.back().release = release.str();
    } else if (!pattern.starts_with('?')) {
      throw not_found(fmt::format("has no {} {} (CUDA {})", name, version.str(), release.str()));
    }
  }
  return archives;
}

Archives CondaSource::toolkit_archives(const Version& release, const std::string& component,
                                       const Platform& platform) {
  const Component* known = find_component(component);
  if (known == nullptr || known->conda.empty()) throw not_found("has no " + component);
  Archives archives = packages_of(release, component, known->conda, platform);
  // A component may have no package of its own only while it is part of the core.
  if (archives.empty() && known->role != Component::Role::core && release >= known->folded_before)
    throw not_found(fmt::format("has no {} for CUDA {}", component, release.str()));
  return archives;
}

Archives CondaSource::static_archives(const Version& release, const std::string& component,
                                      const Platform& platform) {
  const Component& known = *find_component(component);
  if (known.only_static) return {};
  if (known.conda_static.empty()) throw not_found("has no static " + known.title);
  return packages_of(release, component, {known.conda_static}, platform);
}

// The packages that hold the product's shared library, best first.
std::vector<CondaPackage> CondaSource::product_packages(const std::string& product,
                                                        const Version& cuda,
                                                        const Platform& platform) {
  const Strings& names = find_component(product)->conda;
  const int newest_gcc = find_component(product)->conda_newest_gcc;
  std::vector<CondaPackage> packages;
  for (const std::string& name : names) {
    for (const CondaPackage& package : client_.builds(name, platform)) {
      const Version built_for = floor_of(package, {"cuda-version", "cudatoolkit"});
      // Programs use the system's libstdc++, so skip builds that need a newer one.
      if (newest_gcc != 0 && floor_of(package, {"libstdcxx", "libstdcxx-ng"}).part(0) > newest_gcc)
        continue;
      const bool only_points_on = !package.constraint_on(names.front()).empty();
      // Before CUDA 11, a library works with only one minor version.
      const size_t digits = cuda.part(0) < 11 ? 2 : 1;
      if (!only_points_on && !built_for.empty() && built_for.first(digits).covers(cuda))
        packages.push_back(package);
    }
  }
  return packages;
}

ProductOffer CondaSource::product_offer(const std::string& product, const Version& release,
                                        const Version& cuda, const Platform& platform) {
  const Component& component = *find_component(product);
  for (const CondaPackage& package : product_packages(product, cuda, platform)) {
    if (package.version != release) continue;
    const std::string headers = component.conda.size() > 1 ? component.conda[1] : "";
    if (headers.empty() || package.archive.name != component.conda.front() ||
        release < component.conda_split_from)
      return {release, {package.archive}};
    for (const CondaPackage& dev : client_.builds(headers, platform)) {
      if (dev.version == release &&
          dev.constraint_on(package.archive.name).ends_with(package.build)) {
        return {release, {package.archive, dev.archive}};
      }
    }
  }
  throw not_found(fmt::format("has no {} {} with headers for CUDA {}", component.title,
                              release.str(), cuda.part(0)));
}

Archives CondaSource::gcc_archives(int major, const Platform& target) {
  const Platform& platform = Platform::host().generic();
  if (!target.same_machine(platform)) throw not_found("supplies no cross compilers");
  // The g++ package names the exact builds of the other packages that it needs.
  const std::function<bool(const CondaPackage&, Archives&)> collect =
      [&](const CondaPackage& package, Archives& archives) {
        add_archive(archives, package.archive, "gcc");
        for (const char* part : {"gcc_impl_", "libgcc-devel_", "libstdcxx-devel_"}) {
          const std::string name = part + platform.conda_subdir;
          const std::string exact = package.constraint_on(name);
          if (exact.empty()) continue;
          const auto builds = host_client_.builds(name, platform);
          const auto build = std::ranges::find_if(builds, [&](const CondaPackage& b) {
            return b.version == package.version &&
                   (!has_text(exact, " ") || exact.ends_with(b.build));
          });
          if (build == builds.end() || !collect(*build, archives)) return false;
        }
        return true;
      };
  for (const CondaPackage& gxx :
       host_client_.builds("gxx_impl_" + platform.conda_subdir, platform)) {
    Archives archives;
    if (gxx.version.part(0) == major && collect(gxx, archives)) return archives;
  }
  return PackageSource::gcc_archives(major, target);
}

Archives CondaSource::glibc_header_archives(const Version& older_than, const Platform& target) {
  for (const CondaPackage& package : host_client_.builds("sysroot_" + target.generic().conda_subdir,
                                                         Platform::host().generic())) {
    if (package.version < older_than) return {package.archive};
  }
  return PackageSource::glibc_header_archives(older_than, target);
}

}  // namespace provision
