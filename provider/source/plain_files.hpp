#pragma once

// NVIDIA's files that no manifest lists: old installers, TensorRT, and NCCL's tarballs.

#include "catalog/releases.hpp"
#include "source/server.hpp"
#include "source/source.hpp"

namespace provision {

Archive installer_archive(const Installer& installer);

// From the catalog's list, or else by the pattern of the product's file names, if the server has
// such a file. That one has no hash yet. Throws a `lacking` error if there is none.
Offer plain_file_offer(const Server& server, const std::string& product, const Version& release,
                       const Version& cuda, const Platform& platform);

}  // namespace provision
