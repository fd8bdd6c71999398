// Keeps micromamba in the store, for a machine that has no conda client.

#pragma once

#include "fetch/fetcher.hpp"
#include "store/store.hpp"

namespace provision {

// Its path in the store, whether or not it is there yet. The CMake module uses the same path.
Path micromamba_file(const Store& store, const Archive& micromamba);

// Returns the program, downloading it unless the store has the pinned bytes. Throws an
// `unavailable` error if it is unreachable, and a `failed` one if its hash is wrong.
Path fetch_micromamba(Store& store, Fetcher& fetcher);

}  // namespace provision
