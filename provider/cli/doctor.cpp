#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"
#include "catalog/series.hpp"
#include "cli/commands.hpp"
#include "emit/preload.hpp"
#include "gpu/compat.hpp"
#include "gpu/verdict.hpp"
#include "host/candidates.hpp"
#include "host/environment.hpp"

namespace provision {
namespace {

class Checkup {
 public:
  void heading(const std::string& title) { answer_.text += title + "\n"; }
  void line(const std::string& name, const std::string& value) {
    if (!value.empty()) answer_.text += fmt::format("  {:<18} {}\n", name, value);
  }
  Json& json(const char* key, const Json& start) { return answer_.json[key] = start; }

  // Removes the user's home folder and passwords, so that the text can go into a bug report.
  Answer finish() {
    const std::string home = os::env(os::windows ? "USERPROFILE" : "HOME");
    answer_.text =
        redact(home.size() > 1 ? replace_all(answer_.text, home + "/", "~/") : answer_.text);
    return answer_;
  }

 private:
  Answer answer_;
};

void examine_driver(Checkup& checkup, const Driver& driver) {
  const Diagnosis diagnosis = diagnose(driver, Clues::gather());
  const Version newest = judge(driver, driver.highest_cuda, {}, {}).newest_cuda;
  Json& json = checkup.json("driver", driver.json());
  json.update({{"cause", text_or_null(diagnosis.cause)},
               {"cure", text_or_null(diagnosis.cure)},
               {"newest_cuda", text_or_null(newest.str())}});
  checkup.heading("Driver");
  checkup.line("state", driver.state_name());
  checkup.line("cause", diagnosis.cause);
  checkup.line("cure", diagnosis.cure);
  checkup.line("library", trim(driver.version + " " + driver.library.string()));
  checkup.line("kernel module", driver.module_version);
  checkup.line("highest CUDA", driver.highest_cuda.str());
  checkup.line("VERSION auto", newest.str());
  if (const Version latest = known_releases("cuda").front(); !compat_offer(driver, latest).empty())
    checkup.line("newer CUDA",
                 "may run with compat in COMPONENTS; " + cudas_with_compat(Platform::host()));
  for (size_t i = 0; i < driver.gpus.size(); ++i) {
    const Gpu& gpu = driver.gpus[i];
    checkup.line(fmt::format("GPU {}", i),
                 fmt::format("{}, sm_{}, {}", gpu.name, gpu.capability, human_size(gpu.memory)));
  }
}

// A line about the pin's compat. Empty if the pin has none and it would not help.
std::string compat_finding(const Installation& installation, Workspace& workspace) {
  if (!installation.runs_here()) return {};
  const Driver& machines = workspace.driver.get();
  if (!installation.pin().has(compat_component)) {
    const std::string offer = compat_offer(machines, installation.pin().cuda);
    return offer.empty() ? "" : "the driver is older than this CUDA; " + offer;
  }
  if (machines.state != Driver::State::ok) return "it needs a driver that works";
  const Driver::Compat state = driver_for(installation, machines, workspace.facts).compat;
  std::string finding = state == Driver::Compat::in_use ? "it is needed here, and works"
                        : state == Driver::Compat::unusable
                            ? "it does not work with this driver and GPU"
                            : "it is not needed here";
  if (preloads_compat(installation.folder) != (state == Driver::Compat::in_use))
    finding += ", but the prefix is set for another driver; run `cuda-provision install`";
  return finding;
}

void examine_toolkits(Checkup& checkup, Workspace& workspace) {
  const Path& prefix_folder = workspace.project.prefix_folder;
  checkup.heading("Toolkits");
  Json& list = checkup.json("toolkits", Json::array());
  const auto add = [&](const char* where, const Pin& pin, const Path& root) {
    list.push_back(version_keys(pin));
    list.back().update({{"where", where}, {"root", root.generic_string()}});
    checkup.line(where, pin.title() + " in " + root.string());
  };
  for (const Installation& installation : installations_in(prefix_folder)) {
    add("project", installation.pin(), installation.toolkit.root);
    const std::string finding = compat_finding(installation, workspace);
    list.back()["compat"] = text_or_null(finding);
    checkup.line("  compat", finding);
  }
  for (const Toolkit& toolkit : system_toolkits())
    add("system", {toolkit.cuda_version(), toolkit.product_versions()}, toolkit.root);
  if (list.empty()) checkup.line("", "none");

  checkup.heading("Variables that name a toolkit or a host compiler");
  Json& variables = checkup.json("variables", Json::array());
  for (const auto& [name, value] : toolkit_variables()) {
    if (is_inside(value, prefix_folder)) continue;
    variables.push_back({{"name", name}, {"value", value}});
    checkup.line(name, value + " (a pin overrides it)");
  }
  if (variables.empty()) checkup.line("", "none");
}

std::string series_range(const std::function<bool(const Series&)>& fits) {
  Versions found;
  for (const Series& series : all_series()) {
    if (fits(series)) found.push_back(series.version);
  }
  return found.empty() ? "" : fmt::format("CUDA {} to {}", found.front().str(), found.back().str());
}

void examine_compilers(Checkup& checkup, Facts& facts) {
  checkup.heading("Host compilers");
  Json& list = checkup.json("host_compilers", Json::array());
  for (const HostCompiler& compiler : installed_compilers(Platform::host(), facts)) {
    const std::string range =
        series_range([&](const Series& series) { return is_listed_for(compiler, series.version); });
    list.push_back({{"path", compiler.path.generic_string()},
                    {"family", name_of(compiler.family)},
                    {"version", compiler.version.str()},
                    {"suits", text_or_null(range)}});
    checkup.line(compiler.title(), fmt::format("{} ({})", compiler.path.string(),
                                               range.empty() ? "no known CUDA" : range));
  }
  const Version glibc = Version::leading(os::glibc_version());
  const std::string clashing = series_range(
      [&](const Series& series) { return series.clashes_with(glibc, Platform::host()); });
  checkup.json("glibc",
               {{"version", text_or_null(glibc.str())}, {"clashes_with", text_or_null(clashing)}});
  if (!glibc.empty()) {
    checkup.line("glibc " + glibc.str(),
                 clashing.empty()
                     ? "no known clash"
                     : "clashes with " + clashing + ", for which older headers are supplied");
  }
}

void examine_setup(Checkup& checkup, const Workspace& workspace, const Settings& settings) {
  const uint64_t bytes = tree_size(workspace.store.area(""));
  checkup.json("store", {{"path", workspace.store.root().generic_string()}, {"bytes", bytes}});
  Strings clients;
  for (const char* client : {"micromamba", "mamba", "conda", "pip", "apt-get"}) {
    if (!find_program(client).empty()) clients.emplace_back(client);
  }
  checkup.json("clients", clients);
  checkup.heading("Set-up");
  checkup.line("store",
               fmt::format("{} in {}", human_size(bytes), workspace.store.root().string()));
  const Server& server = workspace.sources.server();
  checkup.line("mirror", server.is_mirror() ? server.address("") : "");
  checkup.line("sources", join(settings.sources));
  checkup.line("package clients", clients.empty() ? "none" : join(clients));
}

}  // namespace

Answer doctor_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  Checkup checkup;
  const std::string system = os::windows ? "" : ", " + Distribution::host().name();
  checkup.heading(
      fmt::format("cuda-provision {} on {}{}", PROVISION_VERSION, Platform::host().name, system));
  checkup.json("version", PROVISION_VERSION);
  checkup.json("platform", Platform::host().name);
  examine_driver(checkup, workspace.driver.get());
  examine_toolkits(checkup, workspace);
  examine_compilers(checkup, workspace.facts);
  examine_setup(checkup, workspace, arguments.settings);
  // The exit status is 0 even if the report shows a fault.
  return checkup.finish();
}

}  // namespace provision
