#include "gpu/compat.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/series.hpp"

namespace provision {
namespace {

// NVIDIA allows compat on data-centre GPUs, some professional cards and Jetson, but not under WSL.
bool may_accept_compat(const Driver& driver) {
  const auto is_consumers = [](const Gpu& gpu) {
    return glob_match_any({"*geforce*", "*titan*", "*laptop*"}, lower(gpu.name));
  };
  return !driver.windows && !has_text(driver.library.string(), "/wsl/") &&
         std::ranges::none_of(driver.gpus, is_consumers);
}

bool is_older_than(const Driver& driver, const Version& cuda) {
  return driver.state == Driver::State::ok && !driver.highest_cuda.empty() &&
         driver.highest_cuda < cuda.first(2);
}

// Loads the pin's driver libraries, and returns their version and highest CUDA. Empty if they do
// not work here.
Json try_compat(const Installation& installation, const Driver& system_driver,
                SavedResults& saved_results) {
  const std::string key =
      "compat-" + short_id({installation.pin().id(), system_driver.json().dump()});
  if (const auto known = saved_results.get(key)) return *known;
  const Driver tried = probe_driver(compat_folder(installation));
  const bool works =
      tried.state == Driver::State::ok && tried.highest_cuda > system_driver.highest_cuda;
  Json answer = Json::object();
  if (works) answer = {{"version", tried.version}, {"highest_cuda", tried.highest_cuda.str()}};
  // Other failures may be temporary, so they are not saved.
  if (works || tried.state == Driver::State::mismatch) saved_results.put(key, answer);
  return answer;
}

}  // namespace

Path compat_folder(const Installation& installation) {
  return installation.folder / compat_component;
}

bool needs_compat(const Pin& pin, const Driver& system_driver) {
  return pin.has(compat_component) && is_older_than(system_driver, pin.cuda);
}

Driver driver_for(const Installation& installation, const Driver& system_driver,
                  SavedResults& saved_results) {
  if (installation.is_external() || !needs_compat(installation.pin(), system_driver))
    return system_driver;
  const Json answer = try_compat(installation, system_driver, saved_results);
  Driver driver = system_driver;
  driver.compat = answer.empty() ? Driver::Compat::unusable : Driver::Compat::in_use;
  if (answer.empty()) return driver;
  driver.library = compat_folder(installation) / "libcuda.so.1";
  driver.version = text_at(answer, "version");
  driver.highest_cuda = Version::leading(text_at(answer, "highest_cuda"));
  return driver;
}

std::string compat_offer(const Driver& driver, const Version& cuda) {
  const std::vector<int> gpus = driver.capabilities();
  const auto is_dropped = [&](int gpu) { return gpu < series_of(cuda).architectures.front(); };
  const CompatSupplier supplier = compat_supplier(cuda, Platform::host());
  if (driver.compat != Driver::Compat::untried || supplier == CompatSupplier::none ||
      !is_older_than(driver, cuda) || !may_accept_compat(driver) ||
      std::ranges::any_of(gpus, is_dropped))
    return {};
  return find_component(compat_component)->how_to_ask() +
         (supplier == CompatSupplier::conda ? " with SOURCES conda" : "");
}

}  // namespace provision
