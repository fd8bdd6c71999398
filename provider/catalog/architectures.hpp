// Parses GPU architecture lists, checks them against a CUDA release, and turns them into nvcc
// flags.

#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"

namespace provision {

// One entry of CMAKE_CUDA_ARCHITECTURES, such as 86, 90a-real or 75-virtual.
struct Architecture {
  int number = 0;
  std::string suffix;
  bool machine_code = true;
  bool ptx = true;

  [[nodiscard]] std::string str() const;
  [[nodiscard]] std::string nvcc_flag() const;
  // Whether a GPU of that compute capability (86 for 8.6) can run the machine code, or the PTX.
  [[nodiscard]] bool runs_natively_on(int capability) const;
  [[nodiscard]] bool compiles_at_load_on(int capability) const;
};

using Architectures = std::vector<Architecture>;

// Throws unless every word is an architecture, or the one word is all, all-major or native.
void check_architecture_words(const Strings& words);

// Expands the words, or the default if there are none. Throws for an architecture that this CUDA
// cannot build. `gpus` are the compute capabilities that `native` stands for.
Architectures resolve_architectures(const Strings& words, const Version& cuda,
                                    const std::vector<int>& gpus);

Strings architecture_names(const Architectures& architectures);
Strings architecture_flags(const Architectures& architectures);
// Flags that compile faster: the machine code of every architecture is made from the PTX of the
// oldest.
Strings quick_architecture_flags(const Architectures& architectures);

}  // namespace provision
