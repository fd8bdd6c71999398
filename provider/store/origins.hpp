// Records where each store entry came from. `verify` needs that to fetch it again, and `gc` to know
// whether it can be fetched again.

#pragma once

#include <optional>

#include "source/archive.hpp"
#include "store/store.hpp"

namespace provision {

struct EntryOrigin {
  Archive archive;
  Path users_file{};  // where a file of ARCHIVES was last seen
};

// An entry that once came from ARCHIVES keeps that origin.
void record_origin(const Store& store, const EntryOrigin& origin);
// Returns nothing for an entry that release 0.1.0 made and that no install has used since.
std::optional<EntryOrigin> origin_of_entry(const Store& store, const std::string& sha256);

}  // namespace provision
