#pragma once

// Puts an older glibc's headers in front of the machine's. Only those are replaced: the compiler
// still finds its own C++ library and the system's other headers, and links to the system's glibc,
// which keeps every old function.

#include "host/supply.hpp"

namespace provision {

// `folder` is where the layout will be published.
SupplyLayout headers_layout(const Stored& package, const HostCompiler& compiler, const Path& folder,
                            const Platform& target);

// The glibc whose headers the compiler reads; empty for another C library.
Version glibc_headers_of(const HostCompiler& compiler);

}  // namespace provision
