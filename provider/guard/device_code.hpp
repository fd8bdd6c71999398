#pragma once

// Which CUDA compiled the kernels in an object, a library, a program, a cubin or a PTX file.

#include <set>

#include "base/blob.hpp"
#include "base/version.hpp"

namespace provision {

struct DeviceCompiler {
  Version version;        // X.Y, or X where the code tells no more
  bool or_newer = false;  // it is compressed, and only its format tells

  bool operator<(const DeviceCompiler& other) const {
    return std::tie(version, or_newer) < std::tie(other.version, other.or_newer);
  }
  [[nodiscard]] bool may_be(const Version& cuda) const {
    return or_newer ? cuda >= version : version.covers(cuda);
  }
  [[nodiscard]] std::string str() const {
    return "CUDA " + version.str() + (or_newer ? " or newer" : "");
  }
};

std::set<DeviceCompiler> device_compilers_of(Blob& file);

}  // namespace provision
