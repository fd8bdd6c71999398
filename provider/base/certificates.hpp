// Finds the certificate authorities that HTTPS downloads trust.

#pragma once

#include <vector>

#include "base/os.hpp"

namespace provision {

// The distribution's file of certificate authorities, or an empty path if it has none.
Path system_certificate_bundle(const Path& root = "/");

// The files that CURL_CA_BUNDLE and SSL_CERT_FILE name; without those, the system's own.
std::vector<Path> certificate_bundles();

}  // namespace provision
