// Supports Clang as the compiler of CUDA code, in place of nvcc.

#pragma once

#include "base/process.hpp"
#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

// Throws unless the program is a Clang, or if the catalog says that it is too old for that CUDA.
HostCompiler identify_cuda_compiler(const std::string& name, const Version& cuda,
                                    const Platform& target, SavedResults& saved_results);

Strings clang_architecture_flags(const Architectures& architectures);

// Runs Clang in `folder` with that toolkit, ignoring toolkit settings in the environment.
ProcessResult run_clang(const HostCompiler& clang, const Toolkit& toolkit, const Strings& arguments,
                        const Path& folder);

// Returns those of the installation's architectures that its Clang can build. Throws if it cannot
// compile a kernel at all, or lacks an architecture that the user chose.
Architectures try_clang(const Installation& installation, bool architectures_were_chosen,
                        const Toolkit& toolkit, const Path& folder);

}  // namespace provision
