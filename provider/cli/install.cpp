#include "flow/install.hpp"

#include <fmt/format.h>

#include "cli/selection.hpp"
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

std::string install_summary(const Installed& installed, bool project_may_choose) {
  const Installation& installation = installed.installation;
  const HostCompiler& compiler = installation.compiler;
  std::string text =
      fmt::format("{} for {}\n", installation.pin().title(), installation.platform().name);
  const auto line = [&](const char* name, const std::string& value) {
    text += fmt::format("  {:<15}{}\n", name, value);
  };
  line("source", source_summary(installation));
  line("host compiler",
       compiler.path.empty()
           ? "none"
           : fmt::format("{} ({})", compiler.title(),
                         compiler.supplied_folder.empty() ? compiler.path.string() : "supplied"));
  line("architectures", join(architecture_names(installation.architectures), " ") +
                            (project_may_choose ? ", unless the project chooses" : ""));
  if (installed.verdict.support != Verdict::Support::unknown)
    line("driver", installed.verdict.name());
  line(
      "smoke test",
      installed.smoke.result_name() +
          (installed.smoke.cause.empty() ? "" : ": " + split(installed.smoke.cause, "\n").front()));
  line("prefix", installation.toolkit.root.string());
  return text;
}

}  // namespace

Answer install_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Request request = one_request(arguments, workspace.pins, Asker::project);
  const InstallOptions options = install_options(arguments, request);
  const Installed installed = install(workspace, options);
  const Installation& installation = installed.installation;

  const std::string summary =
      install_summary(installed, arguments.caller == "cmake" && options.architectures.empty());
  Answer answer{{{"prefix", installation.toolkit.root.generic_string()},
                 {"folder", installation.folder.generic_string()},
                 {"platform", installation.platform().name},
                 {"components", installation.pin().components},
                 {"source", source_summary(installation)},
                 {"nvcc", installation.toolkit.nvcc.generic_string()},
                 {"host_compiler", text_or_null(installation.compiler.path.generic_string())},
                 {"architectures", architecture_names(installation.architectures)},
                 {"cmake_toolchain", cmake_toolchain_file(installation).generic_string()},
                 {"meson_native_file", meson_machine_file(installation).generic_string()},
                 {"lock_file", installed.lock_file.generic_string()},
                 {"verdict", installed.verdict.json()},
                 {"smoke", installed.smoke.json()},
                 {"summary", trim(summary)}},
                summary};
  answer.json.update(version_keys(installation.pin()));
  if (arguments.caller == "meson") {
    Json& facts = answer.json["meson"] = meson_facts(installation);
    facts["smoke"] = Strings{installed.smoke.result_name()};
    facts["machine_file"] = Strings{meson_machine_file(installation).generic_string()};
    facts["stable_machine_file"] = Strings{stable_name(installation, ".ini").generic_string()};
  }
  return answer;
}

}  // namespace provision
