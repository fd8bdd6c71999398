#include "catalog/drivers.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

const Json& driver_table() {
  static const Json table = Json::parse(resource("provider/catalog/data/drivers.json"));
  return table;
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

int cudnn_lowest_architecture(const Version& cudnn) {
  int lowest = 0;
  for (const auto& [since, architecture] : driver_table().at("cudnn_lowest_sm").items()) {
    if (Version::leading(since) <= cudnn) lowest = std::max(lowest, architecture.get<int>());
  }
  return lowest;
}

Version cudnn_driver_floor(const Version& cudnn, const Version& cuda) {
  Version floor;
  for (const Json& row : driver_table().at("cudnn_needs")) {
    if (Version::leading(text_at(row, "cudnn")) <= cudnn && row.at("cuda_major") == cuda.part(0)) {
      floor = std::max(floor, Version::leading(text_at(row, "driver")));
    }
  }
  return floor;
}

}  // namespace provision
