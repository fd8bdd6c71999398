#pragma once

// Puts the components that a project uses into its request, in place of `auto`.

#include <functional>

#include "scan/uses.hpp"
#include "source/request.hpp"

namespace provision {

// A component that the project only may use is added where it can be had, as its absence may be
// no error. These say where it can.
struct Availability {
  std::function<bool(const Request&)> is_locked;
  // Throws if the sources cannot give it. Empty if they may not be asked.
  std::function<void(const Request&)> resolve;
  // Remembers what these sources lack, so that a second configure asks none.
  Path folder_of_absences;
  bool trusts_absences = true;
};

Request with_found_components(Request request, const Uses& uses, const Availability& availability);

}  // namespace provision
