// Finds the PyTorch that a build would use, and reads from its files what it was built with.

#pragma once

#include <optional>

#include "scan/uses.hpp"

namespace provision {

// PyTorch 2's headers require this.
constexpr int oldest_gcc_for_torch = 9;

struct Torch {
  Path folder;     // holds include/ and lib/; the Python package or libtorch
  Version cuda{};  // empty if it was built without CUDA
  std::map<std::string, Version> products{};  // as far as its files show

  static Torch read(const Path& folder);
  // Adds the components whose headers PyTorch's headers include.
  void add_uses(bool for_windows, Uses& uses) const;
};

struct TorchSearch {
  std::optional<Torch> found;
  std::string where_it_looked;
};

// Looks first for a libtorch that the build's options or the environment name, or that is in the
// project's folder, and then for the active Python's package. Python only reports the package's
// location and does not import it.
TorchSearch find_torch(const Path& project, const StringMap& options);

}  // namespace provision
