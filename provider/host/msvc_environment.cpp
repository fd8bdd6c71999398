#include "host/msvc_environment.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/temporary_folder.hpp"
#include "guard/environment.hpp"
#include "host/msvc.hpp"

namespace provision {
namespace {

// The paths are passed in variables, because cmd would read this file in the console's code page.
constexpr const char* capture_script =
    "@call \"%_CUDA_PROVISION_SETUP%\" %_CUDA_PROVISION_SETUP_ARGUMENTS% 1>&2\r\n"
    "@\"%_CUDA_PROVISION_HELPER%\" %_CUDA_PROVISION_HELPER_ARGUMENTS%\r\n";

// Unsets the variables of a developer prompt. With them set, vcvarsall.bat would add to them or do
// nothing.
StringMap without_developer_prompt(const Path& system_folder) {
  StringMap changes;
  for (const auto& variable : os::environment()) {
    if (is_msvc_folder_list(upper(variable.first)) ||
        glob_match_any(
            {"vscmd_*", "vcvars_user_version", "__vscmd_*", "__dotnet_*", "vcinstalldir",
             "vcideinstalldir", "vctools*", "vsinstalldir", "vs1*comntools", "visualstudioversion",
             "devenvdir", "windowssdk*", "windowslibpath", "ucrtversion", "universalcrtsdkdir",
             "extensionsdkdir", "framework*", "platform"},
            lower(variable.first)))
      changes[variable.first] = "";
  }
  changes["PATH"] = join({system_folder.string(), (system_folder / "Wbem").string(),
                          (system_folder / "WindowsPowerShell" / "v1.0").string()},
                         ";");
  changes["VSCMD_SKIP_SENDTELEMETRY"] = "1";
  return changes;
}

// Keeps only the folders that vcvarsall.bat added. It also adds Visual Studio's own CMake, Ninja
// and Git, which are dropped so that they do not hide the user's.
std::string toolsets_folders(const std::string& list, const std::string& list_before) {
  Strings folders = split(list, ";");
  std::erase_if(folders, [&](const std::string& folder) {
    return !is_folder(folder) || contains(split(list_before, ";"), folder) ||
           has_text(lower(folder), "\\commonextensions\\");
  });
  return join(folders, ";");
}

}  // namespace

StringMap capture_msvc_environment(const Path& compiler, const Path& work_folder) {
  const auto toolset = MsvcToolset::of_compiler(compiler);
  if (!toolset) return {};
  const Path setup = toolset->instance / "VC" / "Auxiliary" / "Build" / "vcvarsall.bat";
  if (!is_file(setup)) return {};
  const Path system_folder = Path(os::env("SystemRoot")) / "System32";
  StringMap changes = without_developer_prompt(system_folder);
  changes["_CUDA_PROVISION_SETUP"] = Path(setup).make_preferred().string();
  changes["_CUDA_PROVISION_SETUP_ARGUMENTS"] =
      (toolset->host == toolset->target ? "" : toolset->host + "_") + toolset->target +
      " -vcvars_ver=" + toolset->version.str();
  changes["_CUDA_PROVISION_HELPER"] = os::own_executable().string();
  changes["_CUDA_PROVISION_HELPER_ARGUMENTS"] = print_environment_command;

  const TemporaryFolder scratch(work_folder);
  refresh_file(scratch.path() / "capture.cmd", capture_script);
  const ProcessResult outcome =
      run({{(system_folder / "cmd.exe").string(), "/d", "/c", ".\\capture.cmd"},
           changes,
           scratch.path(),
           std::chrono::seconds(120)});
  const Json after = Json::parse(outcome.out, nullptr, false);
  if (!after.is_object() ||
      Version::leading(text_at(after, "VCToolsVersion")) != toolset->version) {
    throw Error(Error::Kind::not_found, setup.string() + " does not set up this toolset",
                outcome.error_text(), "repair it in the Visual Studio Installer");
  }

  StringMap before = os::environment();
  for (const auto& [name, value] : changes) before[name] = value;
  StringMap captured;
  for (const auto& [name, value] : after.get<StringMap>()) {
    // Names with these patterns belong to cmd, or are saved by the script to undo itself.
    if (value == before[name] || glob_match_any({"_*", "=*", "PROMPT"}, name)) continue;
    const std::string kept =
        is_msvc_folder_list(name) ? toolsets_folders(value, before[name]) : value;
    if (!kept.empty()) captured[name] = kept;
  }
  return captured;
}

bool msvc_environment_holds(const StringMap& environment) {
  const auto headers = environment.find("INCLUDE");
  const Strings folders = headers == environment.end() ? Strings() : split(headers->second, ";");
  return std::ranges::all_of(folders, [](const std::string& folder) { return is_folder(folder); });
}

}  // namespace provision
