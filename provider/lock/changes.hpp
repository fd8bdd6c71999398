#pragma once

#include "source/pin.hpp"

namespace provision {

// What differs, a line for each change.
Strings describe_changes(const Pin& before, const Pin& after);

}  // namespace provision
