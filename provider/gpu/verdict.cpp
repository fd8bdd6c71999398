#include "gpu/verdict.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>

#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"
#include "catalog/series.hpp"
#include "gpu/compat.hpp"

namespace provision {
namespace {

// If the driver's version is unknown, the caller's check of its highest CUDA has to suffice.
bool driver_reaches(const Driver& driver, const Version& floor) {
  return driver.version.empty() || Version::leading(driver.version) >= floor;
}

int oldest_gpu(const Driver& driver) {
  const std::vector<int> capabilities = driver.capabilities();
  return capabilities.empty() ? INT_MAX : *std::ranges::min_element(capabilities);
}

bool runs_in_full(const Driver& driver, const Version& cuda) {
  return driver.highest_cuda >= cuda.first(2) &&
         driver_reaches(driver, full_driver_floor(cuda, driver.windows)) &&
         oldest_gpu(driver) >= series_of(cuda).architectures.front();
}

bool runs_product(const Driver& driver, const std::string& product, const Version& version,
                  const Version& cuda) {
  return oldest_gpu(driver) >= product_lowest_architecture(product, version) &&
         driver_reaches(driver, product_driver_floor(product, version, cuda));
}

Version newest_that_runs(const Driver& driver, const std::string& product, const Version& cuda) {
  for (const Version& version : known_releases(product)) {
    if (may_have_build(product, version, cuda) && runs_product(driver, product, version, cuda))
      return version;
  }
  return {};
}

Diagnosis why_product_cannot_run(const Driver& driver, const Component& product,
                                 const Version& version, const Version& cuda) {
  const int lowest = product_lowest_architecture(product.name, version);
  const Version other = newest_that_runs(driver, product.name, cuda);
  const std::string naming = product.keyword.empty() ? product.name + "=" : product.keyword + " ";
  return {fmt::format("{} {} needs {}", product.title, version.str(),
                      oldest_gpu(driver) < lowest
                          ? fmt::format("a GPU of sm_{} or newer", lowest)
                          : "driver " + product_driver_floor(product.name, version, cuda).str()),
          other.empty() ? "use VERSION auto " + naming + "auto"
                        : "use " + naming + other.first(2).str()};
}

// Mentions compat in an obstacle that a newer driver would remove.
Diagnosis with_compat_hint(Diagnosis obstacle, const Driver& driver, const Version& cuda) {
  if (driver.compat == Driver::Compat::unusable)
    obstacle.cause += "; the pin's compat does not work with this driver and GPU";
  if (const std::string offer = compat_offer(driver, cuda); !offer.empty())
    obstacle.hint = offer + ", or " + obstacle.hint;
  return obstacle;
}

void check_architectures(DriverVerdict& verdict, const Driver& driver, const Version& cuda,
                         const Architectures& architectures) {
  for (const Gpu& gpu : driver.gpus) {
    const auto any = [&](auto runs) {
      return std::ranges::any_of(architectures,
                                 [&](const Architecture& a) { return (a.*runs)(gpu.capability); });
    };
    const bool has_ptx = any(&Architecture::compiles_at_load_on);
    if (any(&Architecture::runs_natively_on) ||
        (has_ptx && verdict.support == DriverVerdict::Support::runs))
      continue;
    const bool too_old = gpu.capability < series_of(cuda).architectures.front();
    const Diagnosis obstacle{
        fmt::format("the build has no code for the {} (sm_{}): its architectures are {}{}",
                    gpu.name, gpu.capability, join(architecture_names(architectures)),
                    has_ptx ? ", and this driver is too old for their PTX" : ""),
        too_old   ? fmt::format("CUDA {} has dropped that GPU; use VERSION {}", cuda.first(2).str(),
                                verdict.newest_cuda.first(2).str())
        : has_ptx ? fmt::format("add {} to ARCHITECTURES, or upgrade the driver to {}",
                                gpu.capability, verdict.driver_needed.str())
                  : "use ARCHITECTURES native, or add that GPU to the list"};
    verdict.obstacles.push_back(has_ptx ? with_compat_hint(obstacle, driver, cuda) : obstacle);
  }
}

}  // namespace

std::string DriverVerdict::name() const {
  constexpr std::array names{"unknown", "runs", "machine-code-only", "driver-too-old"};
  return names.at(static_cast<size_t>(support));
}

Json DriverVerdict::json() const {
  Json list = Json::array();
  for (const Diagnosis& obstacle : obstacles)
    list.push_back({{"cause", obstacle.cause}, {"cure", obstacle.hint}});
  return {{"result", name()},
          {"driver_needed", text_or_null(driver_needed.str())},
          {"newest_cuda", text_or_null(newest_cuda.str())},
          {"obstacles", list}};
}

DriverVerdict check_driver(const Driver& driver, const Version& cuda,
                           const ProductVersions& products, const Architectures& architectures) {
  DriverVerdict verdict;
  verdict.driver_needed = full_driver_floor(
      cuda.first(2) == cuda ? Version({cuda.part(0), cuda.part(1), 0}) : cuda, driver.windows);
  if (driver.state != Driver::State::ok || driver.highest_cuda.empty()) return verdict;
  const Versions releases = known_releases("cuda");
  const auto newest =
      std::ranges::find_if(releases, [&](const Version& v) { return runs_in_full(driver, v); });
  if (newest != releases.end()) verdict.newest_cuda = *newest;

  const Version lenient_floor = machine_code_driver_floor(cuda, driver.windows);
  if (driver.highest_cuda >= cuda.first(2)) {
    verdict.support = DriverVerdict::Support::runs;
  } else if (driver.highest_cuda.part(0) == cuda.part(0) && cuda.part(0) >= 11 &&
             driver_reaches(driver, lenient_floor)) {
    verdict.support = DriverVerdict::Support::machine_code_only;
  } else {
    verdict.support = DriverVerdict::Support::too_old;
    const std::string older =
        verdict.newest_cuda.empty() ? "" : ", or use VERSION " + verdict.newest_cuda.first(2).str();
    verdict.obstacles.push_back(with_compat_hint(
        {fmt::format("the driver {} is too old for CUDA {}: it runs up to CUDA {}", driver.version,
                     cuda.first(2).str(), driver.highest_cuda.str()),
         fmt::format("upgrade the driver to {} or newer{}", verdict.driver_needed.str(), older)},
        driver, cuda));
    return verdict;
  }

  check_architectures(verdict, driver, cuda, architectures);
  for (const auto& [product, version] : products) {
    if (!runs_product(driver, product, version, cuda))
      verdict.obstacles.push_back(
          why_product_cannot_run(driver, *find_component(product), version, cuda));
  }
  return verdict;
}

void constrain_to_machine(Constraints& constraints, const Request& request, const Driver& driver) {
  if (request.has_automatic_product() && driver.state == Driver::State::ok) {
    constraints.product_fits = [driver, request](const std::string& product, const Version& version,
                                                 const Version& cuda) {
      return !request.version_of(product).is_automatic() ||
             runs_product(driver, product, version, cuda);
    };
  }
  if (!request.cuda.is_automatic()) return;
  if (driver.state != Driver::State::ok) {
    throw Error("cannot choose a CUDA version for VERSION auto",
                diagnose(driver, SystemState::read()).cause + ", and the lock has no entry",
                "name a version, or run `cuda-provision lock " + request.flags() +
                    "` on a machine with the GPU and commit the lock");
  }
  constraints.cuda_fits = [driver, request](const Version& cuda) {
    const auto has_no_build_that_runs = [&](const WantedComponent& wanted) {
      return wanted.version.is_automatic() && !known_releases(wanted.name).empty() &&
             newest_that_runs(driver, wanted.name, cuda).empty();
    };
    return runs_in_full(driver, cuda) &&
           std::ranges::none_of(request.components, has_no_build_that_runs);
  };
}

std::string describe_machine(const Driver& driver) {
  Strings gpus;
  for (const Gpu& gpu : driver.gpus)
    add_once(gpus, fmt::format("{} (sm_{})", gpu.name, gpu.capability));
  return fmt::format("{}{} (up to CUDA {}) and {}", trim("driver " + driver.version),
                     driver.compat == Driver::Compat::in_use ? " of compat" : "",
                     driver.highest_cuda.str(), join(gpus));
}

}  // namespace provision
