#pragma once

// Keeps micromamba in the store, for a machine that has no conda client.

#include "fetch/fetcher.hpp"
#include "store/store.hpp"

namespace provision {

// Where the store has it, or would have it. The CMake module uses the same place.
Path micromamba_file(const Store& store, const Archive& micromamba);

// The program, fetched unless the store has those very bytes. Throws an `unavailable` error when
// it is out of reach, and another when the bytes are wrong.
Path fetch_micromamba(Store& store, Fetcher& fetcher);

}  // namespace provision
