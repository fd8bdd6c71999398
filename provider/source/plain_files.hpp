// NVIDIA's files that no manifest lists: old installers, TensorRT, and NCCL's tarballs.

#pragma once

#include "catalog/releases.hpp"
#include "source/server.hpp"
#include "source/source.hpp"

namespace provision {

Archive installer_archive(const Installer& installer);

// Looks in the catalog's list of installers, and then on the server by the pattern of the product's
// file names. A file found by pattern has no hash yet. Throws a `not_found` error if there is none.
ProductOffer plain_file_offer(const Server& server, const std::string& product,
                              const Version& release, const Version& cuda,
                              const Platform& platform);

}  // namespace provision
