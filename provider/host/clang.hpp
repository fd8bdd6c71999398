#pragma once

// Clang as the compiler of CUDA code, in nvcc's place.

#include "base/process.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

// Throws unless the program is a Clang that the catalog does not know to be too old for that CUDA.
HostCompiler identify_cuda_compiler(const std::string& name, const Version& cuda,
                                    const Platform& target, Facts& facts);

// Of the architectures, those that this Clang knows. One that the user chose must be among them.
Architectures architectures_for_clang(const HostCompiler& clang, Architectures architectures,
                                      bool were_chosen, Facts& facts);

Strings clang_architecture_flags(const Architectures& architectures);

// Runs it in `folder` with that toolkit, and nothing from the environment.
Outcome run_clang(const HostCompiler& clang, const Toolkit& toolkit, const Strings& arguments,
                  const Path& folder);

// Throws unless it compiles a kernel and the standard library with that toolkit.
void try_clang(const Installation& installation, const Toolkit& toolkit, const Path& folder);

}  // namespace provision
