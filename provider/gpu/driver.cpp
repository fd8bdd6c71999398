#include "gpu/driver.hpp"

#include <fmt/format.h>

#include <array>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

Driver::State state_of_code(int code) {
  switch (code) {
    case 0:
      return Driver::State::ok;
    case 34:
      return Driver::State::stub;
    case 100:
      return Driver::State::no_device;
    case 803:
    case 804:
      return Driver::State::mismatch;
    default:
      return Driver::State::broken;
  }
}

std::string kernel_module_version() {
  for (const std::string& word : split(read_if_present("/proc/driver/nvidia/version"), " \n")) {
    if (Version::parse(word).value_or(Version()).size() > 1) return word;
  }
  return trim(read_if_present("/sys/module/nvidia/version"));
}

}  // namespace

std::string Driver::state_name() const {
  constexpr std::array names{"ok", "absent", "hung", "stub", "no-device", "mismatch", "broken"};
  return names.at(static_cast<size_t>(state));
}

std::vector<int> Driver::capabilities() const {
  std::vector<int> all;
  all.reserve(gpus.size());
  for (const Gpu& gpu : gpus) all.push_back(gpu.capability);
  return all;
}

Json Driver::json() const {
  Json list = Json::array();
  for (const Gpu& gpu : gpus) {
    list.push_back({{"name", gpu.name},
                    {"capability", fmt::format("{}.{}", gpu.capability / 10, gpu.capability % 10)},
                    {"memory", gpu.memory}});
  }
  return {{"state", state_name()},
          {"code", code},
          {"library", text_or_null(library.string())},
          {"version", text_or_null(version)},
          {"module_version", text_or_null(module_version)},
          {"highest_cuda", text_or_null(highest_cuda.str())},
          {"through_compat", compat == Compat::in_use},
          {"gpus", list}};
}

std::chrono::seconds driver_time_limit() {
  const int asked = Version::leading(os::env("CUDA_PROVISION_PROBE_SECONDS")).part(0);
  const auto gpus = static_cast<int>(list_folder("/proc/driver/nvidia/gpus").size());
  return std::chrono::seconds(asked > 0 ? asked : 30 + 15 * gpus);
}

std::string library_path_with(const Path& compat_folder) {
  std::string inherited = os::env(os::library_path_variable);
  Strings folders = split(inherited, os::path_separator);
  const size_t dropped = std::erase_if(folders, [](const Path& folder) {
    return folder.filename() == compat_component && is_our_prefix(folder.parent_path());
  });
  if (compat_folder.empty() && dropped == 0) return inherited;
  if (!compat_folder.empty()) folders.insert(folders.begin(), compat_folder.string());
  return join(folders, os::path_separator);
}

Driver probe_driver(const Path& compat_folder) {
  const report::Task task("Asking the driver");
  const ProcessResult outcome =
      run({{os::own_executable().string(), probe_command},
           {{os::library_path_variable, library_path_with(compat_folder)}},
           {},
           driver_time_limit()});
  Json found = Json::object();
  for (const std::string& line : split(outcome.out, "\n")) {
    if (const Json step = Json::parse(line, nullptr, false); step.is_object()) found.update(step);
  }

  Driver driver;
  driver.library = text_at(found, "library");
  driver.version = text_at(found, "version");
  driver.module_version = kernel_module_version();
  driver.code = found.value("code", 0);
  if (const int highest = found.value("highest_cuda", 0); highest > 0)
    driver.highest_cuda = Version({highest / 1000, highest % 1000 / 10});
  for (const Json& gpu : found.value("gpus", Json::array())) {
    driver.gpus.push_back(
        {text_at(gpu, "name"), gpu.value("capability", 0), gpu.value("memory", uint64_t{0})});
  }
  if (!outcome.ok()) {
    driver.state = outcome.timed_out ? Driver::State::hung : Driver::State::broken;
    driver.detail = fmt::format("it crashed with status {}", outcome.status);
  } else if (!driver.library.empty()) {
    driver.state = driver.code == 0 && driver.gpus.empty() ? Driver::State::no_device
                                                           : state_of_code(driver.code);
  }
  return driver;
}

}  // namespace provision
