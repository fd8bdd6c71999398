#pragma once

#include "catalog/architectures.hpp"
#include "gpu/diagnosis.hpp"
#include "source/resolve.hpp"

namespace provision {

// What this driver and these GPUs will make of a pin, said before anything is downloaded.
struct Verdict {
  enum class Support { unknown, runs, machine_code_only, too_old };

  Support support = Support::unknown;
  Version driver_needed{};
  Version newest_cuda{};               // that this machine runs in full
  std::vector<Diagnosis> obstacles{};  // each keeps programs from running here

  [[nodiscard]] std::string name() const;
  [[nodiscard]] Json json() const;
};

Verdict judge(const Driver& driver, const Version& cuda, const ProductVersions& products,
              const Architectures& architectures);

// Narrows the parts of the request that say `auto` to what the driver and all its GPUs run.
void constrain_to_machine(Constraints& constraints, const Request& request, const Driver& driver);

std::string describe_machine(const Driver& driver);

}  // namespace provision
