#include "base/certificates.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace provision {

Path system_certificate_bundle(const Path& root) {
  // The libcurl of a released helper, or conda's, has another distribution's path built in.
  for (const char* file : {"etc/ssl/certs/ca-certificates.crt",                 // Debian, Arch
                           "etc/pki/tls/certs/ca-bundle.crt",                   // RHEL
                           "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
                           "etc/ssl/ca-bundle.pem",                             // SUSE
                           "var/lib/ca-certificates/ca-bundle.pem", "etc/ssl/cert.pem"}) {
    if (is_file(root / file)) return root / file;
  }
  return {};
}

std::vector<Path> certificate_bundles() {
  // The curl program reads these variables, but libcurl does not.
  std::vector<Path> bundles;
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const Path file = os::env(variable);
    if (file.empty() || contains(bundles, file)) continue;
    if (!is_file(file)) {
      throw Error("cannot read the certificates in " + file.string(),
                  fmt::format("{} names no file", variable),
                  fmt::format("correct or unset {}", variable));
    }
    bundles.push_back(file);
  }
  if (!bundles.empty() || os::windows) return bundles;

  const Path system = system_certificate_bundle();
  return system.empty() ? bundles : std::vector{system};
}

}  // namespace provision
