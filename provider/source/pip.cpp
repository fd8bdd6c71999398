#include "source/pip.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

// Older wheels have no nvcc.
constexpr int first_cuda_with_nvcc_wheel = 13;

Strings wheel_platform_flags(const Platform& platform) {
  if (platform.windows())
    return {"--platform", platform.processor == "x86_64" ? "win_amd64" : "win_arm64"};
  // pip does not expand a manylinux tag to the older ones, so list them all.
  Strings flags{"--platform", "manylinux2014_" + platform.processor};
  for (int glibc = 5; glibc <= 39; ++glibc)
    append(flags, {"--platform", fmt::format("manylinux_2_{}_{}", glibc, platform.processor)});
  return flags;
}

std::string product_wheel_name(const std::string& product, const Version& cuda) {
  return replace_all(find_component(product)->pip.front(), "@", cuda.first(1).str());
}

std::string wheel_key(const std::string& package, const std::string& version,
                      const Platform& platform) {
  return join({platform.name, package, version}, " ");
}

// We follow pip.conf on where packages come from. Its settings for installing into Python
// environments do not apply to us, and these variables override them.
StringMap neutral_install_settings() {
  StringMap variables{{"PIP_CONSTRAINT", os::windows ? "nul" : "/dev/null"}};
  for (const char* name :
       {"PIP_USER", "PIP_REQUIRE_VIRTUALENV", "PIP_REQUIRE_HASHES", "PIP_QUIET", "PIP_VERBOSE"})
    variables[name] = "0";
  variables["PIP_REQUIRE_VENV"] = "";
  return variables;
}

bool pip_found_nothing(const ProcessResult& outcome) {
  return has_text(outcome.err, "No matching distribution") && !has_text(outcome.err, "Retrying") &&
         !has_text(outcome.err, "Could not fetch");
}

}  // namespace

ProcessResult PipSource::pip(const Strings& arguments, const Platform& platform) {
  Strings words{find_program("pip").empty() ? "pip3" : "pip"};
  if (find_program(words[0]).empty())
    throw unavailable("pip is not on PATH", "install it, or choose another source");
  append(words, arguments);
  append(words, {"--only-binary", ":all:", "--no-cache-dir", "--disable-pip-version-check",
                 "--no-input", "--retries", "2"});
  append(words, wheel_platform_flags(platform));
  StringMap variables = neutral_install_settings();
  variables["TMPDIR"] = make_folder_().string();
  ProcessResult outcome = run({words, variables});
  if (!outcome.ok() && !pip_found_nothing(outcome))
    throw unavailable(outcome.error_text(),
                      "check pip's settings (`pip config list`), and that it reaches its index");
  return outcome;
}

const Strings& PipSource::versions_of(const std::string& package, const Platform& platform) {
  const std::string key = platform.name + " " + package;
  if (!answers_.contains(key)) {
    const report::Task task("Asking pip for " + package);
    answers_[key] = split(
        text_after(pip({"index", "versions", package}, platform).out, "Available versions:", "\n"),
        ",");
  }
  return answers_[key];
}

// A metapackage such as cuda-toolkit has no files, and requires the exact version of each part of a
// release.
const Strings& PipSource::requirements_of(const std::string& package, const Version& release,
                                          const Platform& platform) {
  const std::string key = fmt::format("{} {} {}", platform.name, package, release.str());
  if (!answers_.contains(key)) {
    const ProcessResult outcome =
        pip({"install", "--dry-run", "--quiet", "--no-deps", "--ignore-installed", "--report", "-",
             "--target", make_folder_().string(), fmt::format("{}=={}.*", package, release.str())},
            platform);
    if (!outcome.ok()) throw not_found(fmt::format("has no {} {}", package, release.str()));
    const Json answer = parse_json(outcome.out, "pip's report", "upgrade pip to 22.2 or newer");
    answers_[key] =
        answer.value(Json::json_pointer("/install/0/metadata/requires_dist"), Strings());
  }
  return answers_[key];
}

std::map<std::string, Path> PipSource::fetch_wheels(const StringMap& versions,
                                                    const Platform& platform) {
  const Path folder = make_folder_();
  Strings words{"download", "--quiet", "--no-deps", "--dest", folder.string()};
  for (const auto& [package, version] : versions) words.push_back(join({package, version}, "=="));
  pip(words, platform);
  const auto plain = [](const std::string& name) {
    return replace_all(replace_all(lower(name), "-", "_"), ".", "_");
  };
  std::map<std::string, Path> files;
  for (const Path& file : list_folder(folder)) {
    for (const auto& wanted : versions) {
      if (plain(split(file.filename().string(), "-").front()) == plain(wanted.first))
        files[wanted.first] = file;
    }
  }
  return files.size() == versions.size() ? files : std::map<std::string, Path>();
}

void PipSource::download_and_hash_wheels(StringMap versions, const Platform& platform) {
  std::erase_if(versions, [&](const auto& item) {
    return wheels_.contains(wheel_key(item.first, item.second, platform));
  });
  if (versions.empty()) return;
  const report::Task task(versions.size() == 1
                              ? "Downloading " + versions.begin()->first
                              : fmt::format("Downloading {} wheels", versions.size()));
  for (const auto& [package, file] : fetch_wheels(versions, platform)) {
    const std::string file_name = file.filename().string();
    const Archive archive{.origin = Wheel{platform.name},
                          .name = package,
                          .version = text_after(file_name, "-", "-"),
                          .file = file_name,
                          .sha256 = sha256_of_file(file),
                          .size = fs::file_size(file)};
    wheels_[wheel_key(package, versions.at(package), platform)] = archive;
    kept_[archive.sha256] = file;
  }
}

Archive PipSource::wheel(const std::string& package, const std::string& version,
                         const Platform& platform) {
  download_and_hash_wheels({{package, version}}, platform);
  const auto found = wheels_.find(wheel_key(package, version, platform));
  if (found == wheels_.end())
    throw not_found(fmt::format("has no {}=={} for {}", package, version, platform.name));
  return found->second;
}

Versions PipSource::releases(const std::string& product, const Version& /*wanted*/,
                             const Version& cuda, const Platform& platform) {
  Versions found;
  if (platform.name == "linux-aarch64") return found;  // the Arm wheels are for servers
  const bool toolkit = product == "cuda";
  if (!toolkit && find_component(product)->pip.empty()) return found;
  for (const std::string& text :
       versions_of(toolkit ? "cuda-toolkit" : product_wheel_name(product, cuda), platform)) {
    const Version version = Version::leading(text);
    // A version such as 0.0.1 marks a placeholder.
    if (toolkit ? version.part(0) >= first_cuda_with_nvcc_wheel : version >= Version({0, 1}))
      found.push_back(toolkit ? version.first(3) : version);
  }
  return newest_first(found);
}

std::string PipSource::wheel_version(const Version& release, const std::string& component,
                                     const Platform& platform) {
  const Component* known = find_component(component);
  for (const std::string& requirement : requirements_of("cuda-toolkit", release, platform)) {
    if (known != nullptr && !known->pip.empty() &&
        requirement.starts_with(known->pip.front() + "=="))
      return text_after(requirement, "==", "; ");
  }
  return {};
}

void PipSource::expect_components(const Version& release, const Strings& components,
                                  const Platform& platform) {
  StringMap versions;
  for (const std::string& component : components) {
    const std::string version = wheel_version(release, without_static(component), platform);
    if (version.empty()) return;  // the release lacks this component, so download nothing
    versions[find_component(without_static(component))->pip.front()] = version;
  }
  download_and_hash_wheels(versions, platform);
}

Archives PipSource::toolkit_archives(const Version& release, const std::string& component,
                                     const Platform& platform) {
  const std::string version = wheel_version(release, component, platform);
  if (version.empty())
    throw not_found(fmt::format("has no {} for CUDA {}", component, release.str()));
  const Component& known = *find_component(component);
  if (Version::leading(version) < known.pip_since)
    throw not_found(
        fmt::format("has no {} that works before {}", component, known.pip_since.str()));
  Archive archive = wheel(known.pip.front(), version, platform);
  archive.release = release.str();
  return {archive};
}

Archives PipSource::static_archives(const Version& /*release*/, const std::string& component,
                                    const Platform& /*platform*/) {
  if (!find_component(component)->only_static) throw not_found("has no static " + component);
  return {};
}

ProductOffer PipSource::product_offer(const std::string& product, const Version& release,
                                      const Version& cuda, const Platform& platform) {
  const std::string package = product_wheel_name(product, cuda);
  if (find_component(product)->pip_has_parts) {
    ProductOffer offer{release, {}};
    for (const std::string& requirement : requirements_of(package, release, platform)) {
      if (!has_text(requirement, "==") || has_text(requirement, ";")) continue;
      const Strings words = split(requirement, " ()=");
      offer.archives.push_back(wheel(words.front(), words.back(), platform));
    }
    // An older release is not a metapackage, and has the files itself.
    if (!offer.archives.empty()) return offer;
  }
  for (const std::string& text : versions_of(package, platform)) {
    if (Version::leading(text) == release) return {release, {wheel(package, text, platform)}};
  }
  throw not_found(fmt::format("has no {} {}", package, release.str()));
}

void PipSource::download(const Archives& archives, const Path& folder) {
  std::map<std::string, StringMap> missing;  // by platform
  for (const Archive& archive : archives) {
    const auto kept = kept_.find(archive.sha256);
    if (kept != kept_.end() && is_file(kept->second)) {
      os::rename(kept->second, folder / archive.sha256);
    } else {
      missing[std::get<Wheel>(archive.origin).platform][archive.name] = archive.version;
    }
  }
  for (const auto& [platform, versions] : missing) {
    const auto files = fetch_wheels(versions, Platform::named(platform));
    if (files.empty())
      throw not_found(fmt::format("has no {}=={} for {}", versions.begin()->first,
                                  versions.begin()->second, platform));
    for (const Archive& archive : archives) {
      if (std::get<Wheel>(archive.origin).platform == platform && files.contains(archive.name))
        os::rename(files.at(archive.name), folder / archive.sha256);
    }
  }
}

}  // namespace provision
