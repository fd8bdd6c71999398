#include "flow/install.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "cli/selection.hpp"
#include "emit/editor.hpp"
#include "emit/files.hpp"
#include "emit/meson.hpp"
#include "emit/stable_names.hpp"

namespace provision {
namespace {

std::string source_summary(const Installation& installation) {
  Strings sources;
  for (const Archive& archive : installation.pin().archives)
    add_once(sources, name_of(archive.source()));
  return sources.empty() ? "CUDA_PROVISION_USE" : join(sources);
}

std::string install_summary(const InstallResult& installed, bool project_may_choose) {
  const Installation& installation = installed.installation;
  std::string text =
      fmt::format("{} for {}\n", installation.pin().title(), installation.platform().name);
  const auto line = [&](const char* name, const std::string& value) {
    text += fmt::format("  {:<15}{}\n", name, value);
  };
  line("source", source_summary(installation));
  if (const Strings names = installation.entry.request.component_names(); !names.empty())
    line("components", join(names, " "));
  if (installation.uses_clang()) line("CUDA compiler", installation.cuda_compiler.description());
  line("host compiler", installation.compiler.description());
  line("architectures", join(architecture_names(installation.architectures), " ") +
                            (project_may_choose ? ", unless the project chooses" : ""));
  if (installed.verdict.support != DriverVerdict::Support::unknown)
    line("driver", installed.verdict.name());
  line(
      "smoke test",
      installed.smoke.result_name() +
          (installed.smoke.cause.empty() ? "" : ": " + split(installed.smoke.cause, "\n").front()));
  line("prefix", installation.toolkit.root.string());
  return text;
}

// The components that `auto` was expanded to.
Strings found_components(const Request& asked, const Request& completed) {
  Strings names = asked.wants_auto() ? completed.component_names() : Strings();
  std::erase_if(names,
                [&](const std::string& name) { return contains(asked.component_names(), name); });
  return names;
}

// The scan of a project can be wrong, so this is only a message. It returns the components that the
// project certainly uses, which the CMake or Meson module lists in its error if something really is
// missing.
Strings report_unpinned_components(Workspace& workspace, const InstallResult& installed) {
  const LockEntry& entry = installed.installation.entry;
  Strings certainly_used;
  Strings to_report;
  const Uses uses = workspace.needs.uses_of_project(entry.request);
  for (const auto& [name, use] : uses.all()) {
    if (use.certainty == Tristate::no || entry.pin.has(name) ||
        find_component(without_static(name))->may_be_users_own)
      continue;
    if (use.certainty == Tristate::yes) certainly_used.push_back(name);
    if (use.certainty == Tristate::yes || installed.is_new) to_report.push_back(name);
  }
  if (!to_report.empty()) {
    report::say(
        fmt::format("The project {} use {}. To have {}, add `{}` or `auto` to the components.",
                    to_report == certainly_used ? "seems to" : "may also", join(to_report),
                    to_report.size() == 1 ? "it" : "them", join(to_report, " ")));
  }
  return certainly_used;
}

Json install_json(const Request& request, const InstallResult& installed,
                  const std::string& summary) {
  const Installation& installation = installed.installation;
  Json json{{"prefix", installation.toolkit.root.generic_string()},
            {"folder", installation.folder.generic_string()},
            {"platform", installation.platform().name},
            {"components", installation.pin().components},
            {"source", source_summary(installation)},
            {"nvcc", installation.toolkit.nvcc.generic_string()},
            {"found_components", found_components(request, installation.entry.request)},
            {"flags", installation.entry.request.flags()},
            {"cuda_compiler", (installation.uses_clang() ? installation.cuda_compiler.path
                                                         : installation.toolkit.nvcc)
                                  .generic_string()},
            {"host_compiler", text_or_null(installation.compiler.path.generic_string())},
            {"architectures", architecture_names(installation.architectures)},
            {"cmake_toolchain", cmake_toolchain_file(installation).generic_string()},
            {"meson_native_file", meson_machine_file(installation).generic_string()},
            {"lock_file", installed.lock_file.generic_string()},
            {"verdict", installed.verdict.json()},
            {"smoke", installed.smoke.json()},
            {"summary", trim(summary)}};
  json.update(version_keys(installation.pin()));
  return json;
}

Json json_for_meson(const InstallResult& installed, const Strings& unpinned) {
  const Installation& installation = installed.installation;
  Json values = meson_values(installation);
  values["unpinned"] = unpinned;
  values["clangd"] = Strings{clangd_folder(installation).generic_string()};
  values["smoke"] = Strings{installed.smoke.result_name()};
  values["machine_file"] = Strings{meson_machine_file(installation).generic_string()};
  values["stable_machine_file"] = Strings{stable_name(installation, ".ini").generic_string()};
  return values;
}

}  // namespace

CommandOutput install_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Request request = one_request(arguments, workspace.pins, Requester::project);
  const InstallOptions options = install_options(arguments, request);
  const InstallResult installed = install(workspace, options);
  const Installation& installation = installed.installation;

  const std::string summary =
      install_summary(installed, arguments.caller == "cmake" && options.architectures.empty());
  CommandOutput answer{install_json(request, installed, summary), summary};
  Strings unpinned;
  if (arguments.reports_unpinned && !request.wants_auto() && !installation.is_external())
    unpinned = report_unpinned_components(workspace, installed);
  answer.json["unpinned"] = unpinned;
  if (arguments.caller == "meson") answer.json["meson"] = json_for_meson(installed, unpinned);
  return answer;
}

}  // namespace provision
