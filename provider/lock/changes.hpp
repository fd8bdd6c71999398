// Describes the differences between two pins, for `lock --update`.

#pragma once

#include "source/pin.hpp"

namespace provision {

// Returns one line for each change.
Strings describe_changes(const Pin& before, const Pin& after);

}  // namespace provision
