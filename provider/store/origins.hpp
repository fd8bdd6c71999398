#pragma once

// Where each entry of the store came from: for `verify` to get it again, and for `gc` to know
// whether it could.

#include <optional>

#include "source/archive.hpp"
#include "store/store.hpp"

namespace provision {

struct Origin {
  Archive archive;
  Path users_file{};  // where a file of ARCHIVES was last seen
};

// An entry that once came from ARCHIVES stays marked so.
void record_origin(const Store& store, const Origin& origin);
// Nothing for an entry that release 0.1.0 made, and that no install has used since.
std::optional<Origin> origin_of_entry(const Store& store, const std::string& sha256);

}  // namespace provision
