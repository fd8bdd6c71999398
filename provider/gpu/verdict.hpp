// Predicts from the catalog whether this driver and these GPUs can run a pin, before anything is
// downloaded.

#pragma once

#include "catalog/architectures.hpp"
#include "gpu/diagnosis.hpp"
#include "source/resolve.hpp"

namespace provision {

struct DriverVerdict {
  enum class Support { unknown, runs, machine_code_only, too_old };

  Support support = Support::unknown;
  Version driver_needed{};
  Version newest_cuda{};               // the newest release that this machine fully supports
  std::vector<Diagnosis> obstacles{};  // each of these stops programs from running here

  [[nodiscard]] std::string name() const;
  [[nodiscard]] Json json() const;
};

DriverVerdict check_driver(const Driver& driver, const Version& cuda,
                           const ProductVersions& products, const Architectures& architectures);

// Limits the versions that the request gives as `auto` to those that the driver and all its GPUs
// support.
void constrain_to_machine(Constraints& constraints, const Request& request, const Driver& driver);

std::string describe_machine(const Driver& driver);

}  // namespace provision
