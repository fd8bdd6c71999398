#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "catalog/releases.hpp"
#include "cli/commands.hpp"
#include "prefix/installation.hpp"
#include "store/intake.hpp"

namespace provision {
namespace {

Answer list_available(const Arguments& arguments, Workspace& workspace) {
  const Platform& platform =
      arguments.platforms.empty() ? Platform::host() : Platform::named(arguments.platforms.front());
  const Version wanted = Version::leading(arguments.cuda);
  Answer answer{{{"available", Json::array()}}, ""};
  for (Source* source : workspace.sources.in_order()) {
    if (workspace.sources.is_default_order() && source->name() != "nvidia") break;
    try {
      std::map<Version, Versions> cudnn_by_major;
      for (const Version& cuda : source->releases("cuda", {}, {}, platform)) {
        if (!wanted.covers(cuda)) continue;
        if (!cudnn_by_major.contains(cuda.first(1))) {
          Versions releases = source->releases("cudnn", {}, cuda, platform);
          std::erase_if(releases, [&](const Version& cudnn) {
            return !may_have_build("cudnn", cudnn, cuda);
          });
          cudnn_by_major[cuda.first(1)] = releases;
        }
        const Versions& cudnn = cudnn_by_major[cuda.first(1)];
        answer.json["available"].push_back({{"source", source->name()},
                                            {"cuda_version", cuda.str()},
                                            {"cudnn_versions", split(join(cudnn), ",")}});
        answer.text += fmt::format(
            "{:<8}CUDA {:<10}{}\n", source->name(), cuda.str(),
            cudnn.empty() ? ""
                          : fmt::format("cuDNN {} to {}", cudnn.back().str(), cudnn.front().str()));
      }
    } catch (const Error& problem) {
      if (!problem.allows_next_source()) throw;
      report::warn(fmt::format("{}: {}", problem.what(), problem.cause));
    }
  }
  return answer;
}

}  // namespace

Answer list_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  if (arguments.available) return list_available(arguments, workspace);

  std::error_code none_on_path;
  const Path active = fs::canonical(find_program("nvcc"), none_on_path);
  Answer answer{{{"toolkits", Json::array()}}, ""};
  const auto add = [&](const char* where, const Pin& pin, const Toolkit* toolkit,
                       const std::string& flags) {
    // The nvcc on PATH may be a script that runs a toolkit's own.
    const bool is_active =
        toolkit != nullptr && !active.empty() &&
        (fs::equivalent(active.parent_path(), toolkit->nvcc.parent_path(), none_on_path) ||
         has_text(read_file(active, 512), toolkit->nvcc.string()));
    answer.json["toolkits"].push_back(
        {{"where", where},
         {"cuda_version", pin.cuda.str()},
         {"cudnn_version", text_or_null(pin.cudnn.str())},
         {"root", text_or_null(toolkit == nullptr ? "" : toolkit->root.generic_string())},
         {"active", is_active},
         {"select", flags}});
    answer.text +=
        fmt::format("{} {:<8}{:<32} {}\n", is_active ? '*' : ' ', where, pin.title(), flags);
  };
  for (const Installation& installation : installations_in(workspace.prefix_folder)) {
    add("project", installation.pin(), &installation.toolkit,
        "--root " + shell_quote(installation.folder.string()));
  }
  for (const Json& remembered : workspace.facts.all("pin-")) {
    const LockEntry entry = entry_from_json(remembered);
    if (missing_from(workspace.store, entry.pin.archives).empty())
      add("store", entry.pin, nullptr, entry.request.flags());
  }
  for (const Toolkit& toolkit : system_toolkits()) {
    add("system", {toolkit.cuda_version(), toolkit.cudnn_version(), {}, {}}, &toolkit,
        "--use " + shell_quote(toolkit.root.string()));
  }
  report::say(answer.text.empty() ? "There are no toolkits here yet."
                                  : "* is the nvcc on PATH. `cuda-provision env` and `exec` take "
                                    "the flags in the last column.");
  return answer;
}

}  // namespace provision
