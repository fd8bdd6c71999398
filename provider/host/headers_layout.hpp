// Makes a compiler read an older glibc's headers in place of the machine's. It still finds its own
// C++ library and the system's other headers. It links to the system's glibc, which keeps every old
// function.

#pragma once

#include "host/supply.hpp"

namespace provision {

// `folder` is where the layout will be published.
SupplyLayout headers_layout(const StoredArchive& package, const HostCompiler& compiler,
                            const Path& folder, const Platform& target);

// The version of the glibc headers that the compiler reads. Empty for another C library.
Version glibc_headers_of(const HostCompiler& compiler);

}  // namespace provision
