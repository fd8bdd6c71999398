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
constexpr int first_whole_wheel_toolkit = 13;

Strings wheel_platform_flags(const Platform& platform) {
  if (platform.windows())
    return {"--platform", platform.processor == "x86_64" ? "win_amd64" : "win_arm64"};
  // pip does not take a manylinux tag to stand for the older ones.
  Strings flags{"--platform", "manylinux2014_" + platform.processor};
  for (int glibc = 5; glibc <= 39; ++glibc)
    append(flags, {"--platform", fmt::format("manylinux_2_{}_{}", glibc, platform.processor)});
  return flags;
}

std::string product_wheel_name(const std::string& product, const Version& cuda) {
  return replace_all(find_component(product)->pip.front(), "@", cuda.first(1).str());
}

// pip.conf's word on where packages come from holds. Its word on installing them is for Python
// environments, and we install nothing; these variables override it.
StringMap neutral_install_settings() {
  StringMap variables{{"PIP_CONSTRAINT", os::windows ? "nul" : "/dev/null"}};
  for (const char* name :
       {"PIP_USER", "PIP_REQUIRE_VIRTUALENV", "PIP_REQUIRE_HASHES", "PIP_QUIET", "PIP_VERBOSE"})
    variables[name] = "0";
  variables["PIP_REQUIRE_VENV"] = "";
  return variables;
}

bool pip_found_nothing(const Outcome& outcome) {
  return has_text(outcome.err, "No matching distribution") && !has_text(outcome.err, "Retrying") &&
         !has_text(outcome.err, "Could not fetch");
}

}  // namespace

Outcome PipSource::pip(const Strings& arguments, const Platform& platform) {
  Strings words{find_program("pip").empty() ? "pip3" : "pip"};
  if (find_program(words[0]).empty())
    throw unavailable("pip is not on PATH", "install it, or choose another source");
  append(words, arguments);
  append(words, {"--only-binary", ":all:", "--no-cache-dir", "--disable-pip-version-check",
                 "--no-input", "--retries", "2"});
  append(words, wheel_platform_flags(platform));
  StringMap variables = neutral_install_settings();
  variables["TMPDIR"] = make_folder_().string();
  Outcome outcome = run({words, variables});
  if (!outcome.ok() && !pip_found_nothing(outcome))
    throw unavailable(outcome.complaint(),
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

// An empty wheel, such as cuda-toolkit, names the version of each part of a release.
const Strings& PipSource::requirements_of(const std::string& package, const Version& release,
                                          const Platform& platform) {
  const std::string key = fmt::format("{} {} {}", platform.name, package, release.str());
  if (!answers_.contains(key)) {
    const Outcome outcome =
        pip({"install", "--dry-run", "--quiet", "--no-deps", "--ignore-installed", "--report", "-",
             "--target", make_folder_().string(), fmt::format("{}=={}.*", package, release.str())},
            platform);
    if (!outcome.ok()) throw lacking(fmt::format("has no {} {}", package, release.str()));
    const Json answer = parse_json(outcome.out, "pip's report", "upgrade pip to 22.2 or newer");
    answers_[key] =
        answer.value(Json::json_pointer("/install/0/metadata/requires_dist"), Strings());
  }
  return answers_[key];
}

Path PipSource::fetch_wheel(const std::string& requirement, const Platform& platform,
                            const Path& folder) {
  pip({"download", "--quiet", "--no-deps", "--dest", folder.string(), requirement}, platform);
  const auto files = list_folder(folder);
  if (files.size() != 1) throw lacking(fmt::format("has no {} for {}", requirement, platform.name));
  return files.front();
}

Archive PipSource::wheel(const std::string& package, const std::string& version,
                         const Platform& platform) {
  const std::string requirement = package + "==" + version;
  const std::string key = platform.name + " " + requirement;
  if (!wheels_.contains(key)) {
    const report::Task task("Downloading " + requirement);
    const Path file = fetch_wheel(requirement, platform, make_folder_());
    const std::string file_name = file.filename().string();
    wheels_[key] = {.origin = Wheel{platform.name},
                    .name = package,
                    .version = text_after(file_name, "-", "-"),
                    .file = file_name,
                    .sha256 = sha256_of_file(file),
                    .size = fs::file_size(file)};
    kept_[wheels_[key].sha256] = file;
  }
  return wheels_[key];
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
    if (toolkit ? version.part(0) >= first_whole_wheel_toolkit : version >= Version({0, 1}))
      found.push_back(toolkit ? version.first(3) : version);
  }
  return newest_first(found);
}

Archives PipSource::toolkit_archives(const Version& release, const std::string& component,
                                     const Platform& platform) {
  const Component* known = find_component(component);
  for (const std::string& requirement : requirements_of("cuda-toolkit", release, platform)) {
    if (known == nullptr || known->pip.empty() ||
        !requirement.starts_with(known->pip.front() + "=="))
      continue;
    const std::string version = text_after(requirement, "==", "; ");
    if (Version::leading(version) < known->pip_since)
      throw lacking(
          fmt::format("has no {} that works before {}", component, known->pip_since.str()));
    Archive archive = wheel(known->pip.front(), version, platform);
    archive.release = release.str();
    return {archive};
  }
  throw lacking(fmt::format("has no {} for CUDA {}", component, release.str()));
}

Archives PipSource::static_archives(const Version& /*release*/, const std::string& component,
                                    const Platform& /*platform*/) {
  if (!find_component(component)->only_static) throw lacking("has no static " + component);
  return {};
}

Offer PipSource::product_offer(const std::string& product, const Version& release,
                               const Version& cuda, const Platform& platform) {
  const std::string package = product_wheel_name(product, cuda);
  if (find_component(product)->pip_has_parts) {
    Offer offer{release, {}};
    for (const std::string& requirement : requirements_of(package, release, platform)) {
      if (!has_text(requirement, "==") || has_text(requirement, ";")) continue;
      const Strings words = split(requirement, " ()=");
      offer.archives.push_back(wheel(words.front(), words.back(), platform));
    }
    // An older one has the files itself.
    if (!offer.archives.empty()) return offer;
  }
  for (const std::string& text : versions_of(package, platform)) {
    if (Version::leading(text) == release) return {release, {wheel(package, text, platform)}};
  }
  throw lacking(fmt::format("has no {} {}", package, release.str()));
}

Path PipSource::download(const Archive& archive, const Path& folder) {
  const auto kept = kept_.find(archive.sha256);
  if (kept == kept_.end() || !is_file(kept->second)) {
    return fetch_wheel(archive.name + "==" + archive.version,
                       Platform::named(std::get<Wheel>(archive.origin).platform), folder);
  }
  fs::rename(kept->second, folder / archive.file);
  return folder / archive.file;
}

}  // namespace provision
