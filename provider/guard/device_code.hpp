// Finds out which CUDA compiled the kernels in an object, library, program, cubin or PTX file.

#pragma once

#include <set>

#include "base/blob.hpp"
#include "base/version.hpp"

namespace provision {

struct DeviceCompiler {
  Version version;        // X.Y, or only X if the code shows no more
  bool or_newer = false;  // the code is compressed, so only a lower bound is known

  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): a clang-tidy bug
  auto operator<=>(const DeviceCompiler&) const = default;
  [[nodiscard]] bool may_be(const Version& cuda) const {
    return or_newer ? cuda >= version : version.covers(cuda);
  }
  [[nodiscard]] std::string str() const {
    return "CUDA " + version.str() + (or_newer ? " or newer" : "");
  }
};

std::set<DeviceCompiler> device_compilers_of(Blob& file);

}  // namespace provision
