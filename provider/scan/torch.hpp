#pragma once

// Finds the PyTorch that a build would use, and reads from its files what it was built with.

#include <optional>

#include "scan/uses.hpp"

namespace provision {

// As the headers of PyTorch 2 say.
constexpr int oldest_gcc_for_torch = 9;

struct Torch {
  Path folder;     // with include/ and lib/: Python's package, or libtorch
  Version cuda{};  // empty if it has none
  std::map<std::string, Version> products{};  // as far as it tells

  static Torch read(const Path& folder);
  // Adds the components whose headers its own headers include.
  void add_uses(bool for_windows, Uses& uses) const;
};

struct TorchSearch {
  std::optional<Torch> found;
  std::string where_it_looked;
};

// The libtorch that the build's options or the environment name, or that is in the project's
// folder; else the active Python's. Python is asked only where the package is, and imports none.
TorchSearch find_torch(const Path& project, const StringMap& options);

}  // namespace provision
