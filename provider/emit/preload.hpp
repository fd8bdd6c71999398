// Writes the prefix's preload/ folder.
//
// NVIDIA's libraries search LD_LIBRARY_PATH before their own folder for their dependencies,
// whatever the program's run path says. So for each such library, preload/ has a tiny forwarding
// library of the same name, which loads the real one and all its dependencies from the prefix. That
// folder comes first in the run path of programs in the build tree.

#pragma once

#include "prefix/installation.hpp"

namespace provision {

// With compat, there is also a forwarding libcuda.so.1, which loads compat's driver. All the other
// forwarders load it.
void write_preload_folder(const Installation& installation, const Path& into, bool with_compat);
bool preloads_compat(const Path& folder);

// Some older libraries load plain "libnvrtc.so", which could be any CUDA's on the machine. A wheel
// cannot hold the link of that name, so it gets this forwarding library.
constexpr const char* plain_nvrtc_file = "share/cuda-provision/libnvrtc.so";

}  // namespace provision
