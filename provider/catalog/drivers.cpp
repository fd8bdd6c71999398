#include "catalog/drivers.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

const Json& driver_table() {
  static const Json table = Json::parse(resource("provider/catalog/data/drivers.json"));
  return table;
}

Json product_needs(const std::string& product, const std::string& key) {
  return driver_table().at("products").value(product, Json::object()).value(key, Json());
}

Strings compat_list(const char* key) { return driver_table().at("compat").at(key).get<Strings>(); }

std::string first_cuda_with_compat() {
  return text_at(driver_table().at("compat"), "from_nvidia_since");
}

bool is_jetson(const Platform& platform) { return &platform.generic() != &platform; }

}  // namespace

Version full_driver_floor(const Version& cuda, bool windows) {
  // The required driver only ever rises, so an update without a row uses the row before it.
  Version floor;
  for (const auto& [release, row] : driver_table().at("full").items()) {
    if (Version::leading(release) <= cuda) {
      floor = std::max(floor, Version::leading(text_at(row, windows ? "windows" : "linux")));
    }
  }
  return floor;
}

Version machine_code_driver_floor(const Version& cuda, bool windows) {
  const Json row =
      driver_table().at("machine_code_only").value(cuda.first(1).str(), Json::object());
  return Version::leading(text_at(row, windows ? "windows" : "linux"));
}

int product_lowest_architecture(const std::string& product, const Version& version) {
  int lowest = 0;
  const Json rows = product_needs(product, "lowest_sm");
  for (const auto& [since, architecture] : rows.items()) {
    if (Version::leading(since) <= version) lowest = std::max(lowest, architecture.get<int>());
  }
  return lowest;
}

Version product_driver_floor(const std::string& product, const Version& version,
                             const Version& cuda) {
  Version floor;
  for (const Json& row : product_needs(product, "drivers")) {
    if (Version::leading(text_at(row, "from")) <= version && row.at("cuda_major") == cuda.part(0)) {
      floor = std::max(floor, Version::leading(text_at(row, "driver")));
    }
  }
  return floor;
}

CompatSupplier compat_supplier(const Version& cuda, const Platform& platform) {
  if (platform.windows()) return CompatSupplier::none;
  if (is_jetson(platform)) {
    const Strings ends = compat_list("jetson");
    const VersionRange range{Version::leading(ends.front()), Version::leading(ends.back())};
    return range.has(cuda.first(2)) ? CompatSupplier::nvidia : CompatSupplier::none;
  }
  if (cuda >= Version::leading(first_cuda_with_compat())) return CompatSupplier::nvidia;
  return contains(compat_list("only_from_conda"), cuda.first(2).str()) ? CompatSupplier::conda
                                                                       : CompatSupplier::none;
}

std::string cudas_with_compat(const Platform& platform) {
  if (platform.windows()) return "compat exists only for Linux";
  if (is_jetson(platform))
    return "NVIDIA has compat for CUDA " + join(compat_list("jetson"), " to ");
  return "NVIDIA has compat from CUDA " + first_cuda_with_compat() + " on, and conda also for " +
         join(compat_list("only_from_conda"), " and ");
}

Strings compat_driver_labels() { return compat_list("driver_labels"); }

}  // namespace provision
