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

}  // namespace

Version full_driver_floor(const Version& cuda, bool windows) {
  // Floors only rise, so an update with no row of its own takes the one before it.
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

}  // namespace provision
