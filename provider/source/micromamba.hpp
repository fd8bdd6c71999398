// The micromamba release that we fetch for a machine without a conda client. It comes from the
// project's own releases, and is pinned in catalog/data/micromamba.json, which the CMake module
// reads too.

#pragma once

#include "base/platform.hpp"
#include "source/pin.hpp"

namespace provision {

bool has_pinned_micromamba(const Platform& machine);

// The program that runs on that machine. Throws an `unavailable` error if none is pinned.
Archive micromamba_archive(const Platform& machine);

// The URL at which the mamba project publishes it.
std::string micromamba_url(const Archive& archive);

}  // namespace provision
