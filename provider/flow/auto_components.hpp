// Replaces the component `auto` in a request with the components that the project uses.

#pragma once

#include <functional>

#include "scan/uses.hpp"
#include "source/request.hpp"

namespace provision {

// A component that the project only might use is added if it is available, and otherwise skipped.
// These callbacks say whether it is.
struct Availability {
  std::function<bool(const Request&)> is_locked;
  // Throws if the sources do not have it. Null if they may not be asked.
  std::function<void(const Request&)> resolve;
  // Records which components these sources lack, so that a second configure need not ask again.
  Path absences_folder;
  bool trusts_saved_absences = true;
};

Request expand_auto_components(Request request, const Uses& uses, const Availability& availability);

}  // namespace provision
