#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "catalog/releases.hpp"
#include "cli/commands.hpp"
#include "external/discovery.hpp"
#include "flow/remembered_pins.hpp"
#include "prefix/installation.hpp"
#include "store/add_archives.hpp"

namespace provision {
namespace {

// Lists one source's CUDA releases, each with the matching releases of the products that have a
// keyword.
void list_source(CommandOutput& answer, Source& source, const Version& wanted,
                 const Platform& platform) {
  std::map<std::pair<std::string, int>, Versions> by_product_and_major;
  for (const Version& cuda : source.releases("cuda", {}, {}, platform)) {
    if (!wanted.covers(cuda)) continue;
    Json row{{"source", source.name()}, {"cuda_version", cuda.str()}};
    Strings ranges;
    for (const Component* product : keyword_products()) {
      const auto [known, is_new] = by_product_and_major.try_emplace({product->name, cuda.part(0)});
      Versions& releases = known->second;
      if (is_new) {
        releases = source.releases(product->name, {}, cuda, platform);
        std::erase_if(releases, [&](const Version& release) {
          return !may_have_build(product->name, release, cuda);
        });
      }
      row[product->name + "_versions"] = split(join(releases), ",");
      if (!releases.empty())
        ranges.push_back(fmt::format("{} {} to {}", product->title, releases.back().str(),
                                     releases.front().str()));
    }
    answer.json["available"].push_back(row);
    answer.text += fmt::format("{:<8}CUDA {:<10}{}\n", source.name(), cuda.str(), join(ranges));
  }
}

CommandOutput list_available(const Arguments& arguments, Sources& sources) {
  const Platform& platform =
      arguments.platforms.empty() ? Platform::host() : Platform::named(arguments.platforms.front());
  CommandOutput answer{{{"available", Json::array()}}, ""};
  for (Source* source : sources.in_order()) {
    if (sources.is_default_order() && source->kind() != SourceKind::nvidia) break;
    try {
      list_source(answer, *source, Version::leading(arguments.cuda), platform);
    } catch (const Error& problem) {
      if (!problem.allows_next_source()) throw;
      report::warn(fmt::format("{}: {}", problem.what(), problem.cause));
    }
  }
  return answer;
}

// Adds to the last row everything that may differ between two prefixes of the same version.
void describe_prefix(CommandOutput& answer, const Installation& installation,
                     const Project& project) {
  const Pin& pin = installation.pin();
  std::error_code none;
  const bool is_current =
      fs::equivalent(project.prefix_folder / "current", installation.toolkit.root, none);
  Strings components;
  for (const std::string& name : pin.components) {
    const Component* known = find_component(name);
    if (known != nullptr && known->role == Component::Role::core) continue;
    components.push_back(name +
                         (pin.products.contains(name) ? " " + pin.version_of(name).str() : ""));
  }
  const Strings architectures = architecture_names(installation.architectures);
  Strings sources = pin.source_names();
  if (installation.entry.request.archives != 0) sources.emplace_back("ARCHIVES");
  answer.json["toolkits"].back().update(
      {{"current", is_current},
       {"components", pin.components},
       {"platform", installation.platform().name},
       {"sources", sources},
       {"architectures", architectures},
       {"host_compiler", text_or_null(installation.compiler.path.generic_string())},
       {"cuda_compiler", text_or_null(installation.cuda_compiler.path.generic_string())}});
  answer.text += fmt::format("{:10}{}; from {}; for {}{}\n", "",
                             components.empty() ? "no more components" : join(components),
                             sources.empty() ? installation.toolkit.root.string() : join(sources),
                             installation.platform().name, is_current ? "; last used" : "");
  answer.text += fmt::format("{:10}architectures {}; {}{}\n", "", join(architectures, " "),
                             installation.compiler.description(),
                             installation.uses_clang()
                                 ? "; CUDA code by " + installation.cuda_compiler.description()
                                 : "");
}

}  // namespace

CommandOutput list_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  if (arguments.available) return list_available(arguments, workspace.sources);

  std::error_code none_on_path;
  const Path active = fs::canonical(find_program("nvcc"), none_on_path);
  CommandOutput answer{{{"toolkits", Json::array()}}, ""};
  const auto add = [&](const char* where, const Pin& pin, const Toolkit* toolkit,
                       const std::string& flags) {
    // The nvcc on PATH may be a script that runs a toolkit's own.
    const bool is_active =
        toolkit != nullptr && !active.empty() &&
        (fs::equivalent(active.parent_path(), toolkit->nvcc.parent_path(), none_on_path) ||
         has_text(read_file(active, 512), toolkit->nvcc.string()));
    answer.json["toolkits"].push_back(version_keys(pin));
    answer.json["toolkits"].back().update(
        {{"where", where},
         {"root", text_or_null(toolkit == nullptr ? "" : toolkit->root.generic_string())},
         {"active", is_active},
         {"select", flags}});
    answer.text +=
        fmt::format("{} {:<8}{:<32} {}\n", is_active ? '*' : ' ', where, pin.title(), flags);
  };
  for (const Installation& installation : installations_in(workspace.project.prefix_folder)) {
    add("project", installation.pin(), &installation.toolkit,
        "--root " + shell_quote(installation.folder.string()));
    describe_prefix(answer, installation, workspace.project);
  }
  for (const LockEntry& entry : last_used_pins(workspace.saved_results)) {
    if (!missing_from(workspace.store, entry.pin.archives).empty()) continue;
    add("store", entry.pin, nullptr,
        flags_that_select(workspace.saved_results, entry, workspace.sources.server()));
  }
  for (const Toolkit& toolkit : system_toolkits()) {
    add("system", {toolkit.cuda_version(), toolkit.product_versions()}, &toolkit,
        "--use " + shell_quote(toolkit.root.string()));
  }
  report::say(answer.text.empty() ? "There are no toolkits here yet."
                                  : "* is the nvcc on PATH. `cuda-provision env` and `exec` take "
                                    "the flags in the last column.");
  return answer;
}

}  // namespace provision
