#pragma once

// Finds the certificate authorities that HTTPS downloads trust.

#include <vector>

#include "base/os.hpp"

namespace provision {

// The files that CURL_CA_BUNDLE and SSL_CERT_FILE name; without those, the system's own, wherever
// this distribution keeps it. Empty if there is none. `root` is / but for tests.
std::vector<Path> certificate_bundles(const Path& root = "/");

}  // namespace provision
