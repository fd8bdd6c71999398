#pragma once

// NVIDIA's libraries look in LD_LIBRARY_PATH before their own folder for the libraries that they
// load, whatever a program's run path says. So for each such library the prefix has a tiny one of
// the same name in preload/, which loads the real one and all that it will want. That folder comes
// first in the run path of the build tree. A program needs no more libraries than it names.

#include "prefix/installation.hpp"

namespace provision {

// With compat, there is also a tiny libcuda.so.1, which loads that of compat, and each of the
// others loads it.
void write_preload_folder(const Installation& installation, const Path& into, bool with_compat);
bool preloads_compat(const Path& folder);

// Some older libraries load plain "libnvrtc.so", which any CUDA on the machine answers to. This
// file, below the folder of the generated files, stands for that link in a wheel.
constexpr const char* plain_nvrtc_file = "share/cuda-provision/libnvrtc.so";

}  // namespace provision
