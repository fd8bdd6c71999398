#pragma once

// The one micromamba that we fetch for a machine with no conda client. It comes from its makers'
// own releases, and catalog/data/micromamba.json pins it. The CMake module reads that file too.

#include "base/platform.hpp"
#include "source/pin.hpp"

namespace provision {

bool has_pinned_micromamba(const Platform& machine);

// The program that runs on that machine. Throws an `unavailable` error if none is pinned.
Archive micromamba_archive(const Platform& machine);

// Where its makers publish it.
std::string micromamba_url(const Archive& archive);

}  // namespace provision
