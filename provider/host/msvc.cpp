#include "host/msvc.hpp"

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/process.hpp"

namespace provision {
namespace {

// vswhere is slow, so it runs only once per command.
const Json& visual_studio_instances() {
  static const Json instances = [] {
    const Path vswhere = Path(os::env("ProgramFiles(x86)")) / "Microsoft Visual Studio" /
                         "Installer" / "vswhere.exe";
    const ProcessResult outcome = run(
        {{vswhere.string(), "-all", "-prerelease", "-products", "*", "-utf8", "-format", "json"}});
    return Json::parse(outcome.out, nullptr, false);
  }();
  return instances;
}

}  // namespace

MsvcBanner read_msvc_banner(const std::string& text) {
  // Translations put the words in another order, so only the number and the processor are read.
  const std::string line = text.substr(0, text.find('\n'));
  MsvcBanner banner{Version::leading(line.substr(std::min(line.find("19."), line.size()))), "x86"};
  if (has_text(line, "ARM")) banner.processor = has_text(line, "ARM64") ? "aarch64" : "arm";
  if (has_text(line, "x64")) banner.processor = "x86_64";
  return banner;
}

std::optional<MsvcToolset> MsvcToolset::of_compiler(const Path& compiler) {
  // <instance>/VC/Tools/MSVC/<version>/bin/Host<host>/<target>/cl.exe
  if (!glob_match("*/vc/tools/msvc/*/bin/host*/*/cl.exe", lower(compiler.generic_string())))
    return std::nullopt;
  const Path host = compiler.parent_path().parent_path();
  const Path toolset = host.parent_path().parent_path();
  return MsvcToolset{toolset.parent_path().parent_path().parent_path().parent_path(),
                     Version::leading(toolset.filename().string()),
                     text_after(lower(host.filename().string()), "host", ""),
                     lower(compiler.parent_path().filename().string())};
}

std::string MsvcToolset::platform_name() const {
  // Visual Studio 2022 ran out of numbers at 14.39, and its 14.4x toolsets are still called v143.
  const int generation = version.part(1) / 10;
  return "v14" + std::to_string(generation == 4 ? 3 : generation);
}

bool MsvcLimits::allow(const MsvcToolset& candidate, const Version& its_visual_studio) const {
  const auto spelling = [](const Path& folder) {
    return lower(normal_path(folder).generic_string());
  };
  // CMake also takes the installer's names, such as 14.29.16.11 for 14.29.30133.
  const Version wanted = Version::leading(toolset);
  return (visual_studio.empty() || visual_studio == its_visual_studio.first(1).str()) &&
         (instance.empty() || spelling(instance) == spelling(candidate.instance)) &&
         (toolset.starts_with('v')
              ? toolset == candidate.platform_name()
              : (wanted.size() > 3 ? wanted.first(2) : wanted).covers(candidate.version));
}

std::vector<Path> visual_studio_compilers(const MsvcLimits& limits) {
  const Json& instances = visual_studio_instances();
  const char* host = os::machine() == "aarch64" ? "Hostarm64" : "Hostx64";
  std::vector<Path> compilers;
  for (const Json& instance : instances.is_array() ? instances : Json::array()) {
    const Path root = text_at(instance, "installationPath");
    const Version release = Version::leading(text_at(instance, "installationVersion"));
    for (const Path& folder : list_folder(root / "VC" / "Tools" / "MSVC")) {
      for (const char* target : {"x64", "arm64"}) {
        const Path compiler = folder / "bin" / host / target / "cl.exe";
        const auto toolset = MsvcToolset::of_compiler(compiler);
        if (toolset && is_file(compiler) && limits.allow(*toolset, release))
          compilers.push_back(compiler);
      }
    }
  }
  return compilers;
}

std::string msvc_installer_component(int newest_compiler) {
  // Within their ranges, 14.38 and 14.44 are the toolsets that Microsoft supports longest.
  const char* name = newest_compiler >= 1950   ? "Tools.x86.x64"
                     : newest_compiler >= 1944 ? "14.44.17.14.x86.x64"
                     : newest_compiler >= 1938 ? "14.38.17.8.x86.x64"
                     : newest_compiler >= 1929 ? "14.29.16.11.x86.x64"
                     : newest_compiler >= 1916 ? "v141.x86.x64"
                                               : "140";
  return std::string("Microsoft.VisualStudio.Component.VC.") + name;
}

}  // namespace provision
