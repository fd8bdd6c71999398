#pragma once

// Clang as the compiler of CUDA code, in nvcc's place.

#include "base/process.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

// Throws unless the program is a Clang that the catalog does not know to be too old for that CUDA.
HostCompiler identify_cuda_compiler(const std::string& name, const Version& cuda,
                                    const Platform& target, Facts& facts);

Strings clang_architecture_flags(const Architectures& architectures);

// Runs it in `folder` with that toolkit, and nothing from the environment.
Outcome run_clang(const HostCompiler& clang, const Toolkit& toolkit, const Strings& arguments,
                  const Path& folder);

// Returns those of the installation's architectures that its Clang can build for with that toolkit.
// Throws if it cannot compile a kernel, or lacks an architecture that the user chose.
Architectures try_clang(const Installation& installation, bool architectures_were_chosen,
                        const Toolkit& toolkit, const Path& folder);

}  // namespace provision
