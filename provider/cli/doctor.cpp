#include <fmt/format.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"
#include "catalog/series.hpp"
#include "cli/commands.hpp"
#include "emit/preload.hpp"
#include "external/discovery.hpp"
#include "gpu/compat.hpp"
#include "gpu/verdict.hpp"
#include "host/candidates.hpp"
#include "host/environment.hpp"

namespace provision {
namespace {

class DoctorReport {
 public:
  void heading(const std::string& title) { answer_.text += title + "\n"; }
  void line(const std::string& name, const std::string& value) {
    if (!value.empty()) answer_.text += fmt::format("  {:<18} {}\n", name, value);
  }
  Json& json(const char* key, const Json& start) { return answer_.json[key] = start; }

  // Removes the user's home folder and passwords, so that the text can go into a bug report.
  CommandOutput finish() {
    const std::string home = os::env(os::windows ? "USERPROFILE" : "HOME");
    answer_.text =
        redact(home.size() > 1 ? replace_all(answer_.text, home + "/", "~/") : answer_.text);
    return answer_;
  }

 private:
  CommandOutput answer_;
};

void examine_driver(DoctorReport& report, const Driver& driver) {
  const Diagnosis diagnosis = diagnose(driver, SystemState::read());
  const Version newest = check_driver(driver, driver.highest_cuda, {}, {}).newest_cuda;
  Json& json = report.json("driver", driver.json());
  json.update({{"cause", text_or_null(diagnosis.cause)},
               {"cure", text_or_null(diagnosis.hint)},
               {"newest_cuda", text_or_null(newest.str())}});
  report.heading("Driver");
  report.line("state", driver.state_name());
  report.line("cause", diagnosis.cause);
  report.line("cure", diagnosis.hint);
  report.line("library", trim(driver.version + " " + driver.library.string()));
  report.line("kernel module", driver.module_version);
  report.line("highest CUDA", driver.highest_cuda.str());
  report.line("VERSION auto", newest.str());
  if (const Version latest = known_releases("cuda").front(); !compat_offer(driver, latest).empty())
    report.line("newer CUDA",
                "may run with compat in COMPONENTS; " + cudas_with_compat(Platform::host()));
  for (size_t i = 0; i < driver.gpus.size(); ++i) {
    const Gpu& gpu = driver.gpus[i];
    report.line(fmt::format("GPU {}", i),
                fmt::format("{}, sm_{}, {}", gpu.name, gpu.capability, human_size(gpu.memory)));
  }
}

// A line about the pin's compat. Empty if the pin has none and it would not help.
std::string compat_status(const Installation& installation, Workspace& workspace) {
  if (!installation.runs_here()) return {};
  const Driver& system_driver = workspace.driver.get();
  if (!installation.pin().has(compat_component)) {
    const std::string offer = compat_offer(system_driver, installation.pin().cuda);
    return offer.empty() ? "" : "the driver is older than this CUDA; " + offer;
  }
  if (system_driver.state != Driver::State::ok) return "it needs a driver that works";
  const Driver::Compat state =
      driver_for(installation, system_driver, workspace.saved_results).compat;
  std::string finding = state == Driver::Compat::in_use ? "it is needed here, and works"
                        : state == Driver::Compat::unusable
                            ? "it does not work with this driver and GPU"
                            : "it is not needed here";
  if (preloads_compat(installation.folder) != (state == Driver::Compat::in_use))
    finding += ", but the prefix is set for another driver; run `cuda-provision install`";
  return finding;
}

void examine_toolkits(DoctorReport& report, Workspace& workspace) {
  const Path& prefix_folder = workspace.project.prefix_folder;
  report.heading("Toolkits");
  Json& list = report.json("toolkits", Json::array());
  const auto add = [&](const char* where, const Pin& pin, const Path& root) {
    list.push_back(version_keys(pin));
    list.back().update({{"where", where}, {"root", root.generic_string()}});
    report.line(where, pin.title() + " in " + root.string());
  };
  for (const Installation& installation : installations_in(prefix_folder)) {
    add("project", installation.pin(), installation.toolkit.root);
    const std::string finding = compat_status(installation, workspace);
    list.back()["compat"] = text_or_null(finding);
    report.line("  compat", finding);
  }
  for (const Toolkit& toolkit : system_toolkits())
    add("system", {toolkit.cuda_version(), toolkit.product_versions()}, toolkit.root);
  if (list.empty()) report.line("", "none");

  report.heading("Variables that name a toolkit or a host compiler");
  Json& variables = report.json("variables", Json::array());
  for (const auto& [name, value] : toolkit_variables()) {
    if (is_inside(value, prefix_folder)) continue;
    variables.push_back({{"name", name}, {"value", value}});
    report.line(name, value + " (a pin overrides it)");
  }
  if (variables.empty()) report.line("", "none");
}

std::string series_range(const std::function<bool(const Series&)>& fits) {
  Versions found;
  for (const Series& series : all_series()) {
    if (fits(series)) found.push_back(series.version);
  }
  return found.empty() ? "" : fmt::format("CUDA {} to {}", found.front().str(), found.back().str());
}

void examine_compilers(DoctorReport& report, SavedResults& saved_results) {
  report.heading("Host compilers");
  Json& list = report.json("host_compilers", Json::array());
  for (const HostCompiler& compiler : installed_compilers(Platform::host(), saved_results)) {
    const std::string range =
        series_range([&](const Series& series) { return is_listed_for(compiler, series.version); });
    list.push_back({{"path", compiler.path.generic_string()},
                    {"family", name_of(compiler.family)},
                    {"version", compiler.version.str()},
                    {"suits", text_or_null(range)}});
    report.line(compiler.title(), fmt::format("{} ({})", compiler.path.string(),
                                              range.empty() ? "no known CUDA" : range));
  }
  const Version glibc = Version::leading(os::glibc_version());
  const std::string clashing = series_range(
      [&](const Series& series) { return series.clashes_with(glibc, Platform::host()); });
  report.json("glibc",
              {{"version", text_or_null(glibc.str())}, {"clashes_with", text_or_null(clashing)}});
  if (!glibc.empty()) {
    report.line("glibc " + glibc.str(),
                clashing.empty()
                    ? "no known clash"
                    : "clashes with " + clashing + ", for which older headers are supplied");
  }
}

void examine_setup(DoctorReport& report, const Workspace& workspace, const Settings& settings) {
  const uint64_t bytes = tree_size(workspace.store.area(""));
  report.json("store", {{"path", workspace.store.root().generic_string()}, {"bytes", bytes}});
  Strings clients;
  for (const char* client : {"micromamba", "mamba", "conda", "pip", "apt-get"}) {
    if (!find_program(client).empty()) clients.emplace_back(client);
  }
  report.json("clients", clients);
  report.heading("Set-up");
  report.line("store", fmt::format("{} in {}", human_size(bytes), workspace.store.root().string()));
  const Server& server = workspace.sources.server();
  report.line("mirror", server.is_mirror() ? server.address("") : "");
  report.line("sources", join(settings.sources));
  report.line("package clients", clients.empty() ? "none" : join(clients));
}

}  // namespace

CommandOutput doctor_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  DoctorReport report;
  const std::string system = os::windows ? "" : ", " + Distribution::host().name();
  report.heading(
      fmt::format("cuda-provision {} on {}{}", PROVISION_VERSION, Platform::host().name, system));
  report.json("version", PROVISION_VERSION);
  report.json("platform", Platform::host().name);
  examine_driver(report, workspace.driver.get());
  examine_toolkits(report, workspace);
  examine_compilers(report, workspace.saved_results);
  examine_setup(report, workspace, arguments.settings);
  // The exit status is 0 even if the report shows a fault.
  return report.finish();
}

}  // namespace provision
