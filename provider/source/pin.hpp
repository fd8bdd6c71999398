// A pin is the answer to a request: one complete toolkit, in exact versions and archives.

#pragma once

#include <map>

#include "base/version.hpp"
#include "source/archive.hpp"

namespace provision {

// By the product's name.
using ProductVersions = std::map<std::string, Version>;

struct Pin {
  Version cuda;
  ProductVersions products{};
  Strings components{};  // including all dependencies and the products
  Archives archives{};   // in order: a later archive's files replace an earlier one's
  // For cross builds: the archives of the programs that run on the build machine, by its platform.
  std::map<std::string, Archives> tools{};

  bool operator==(const Pin&) const = default;

  [[nodiscard]] bool has(const std::string& component) const {
    return contains(components, component);
  }
  // Empty if the pin has no such product.
  [[nodiscard]] Version product_version(const std::string& product) const;
  // For a product, its own version. For a part of the toolkit, the CUDA release.
  [[nodiscard]] Version version_of(const std::string& component) const;
  // As in "CUDA 11.8.0 + cuDNN 8.9.7.29". Only products with a keyword are named.
  [[nodiscard]] std::string title() const;
  // `archives`, followed by those in `tools`.
  [[nodiscard]] Archives all_archives() const;
  // The sources of its archives, not counting the user's own files.
  [[nodiscard]] Strings source_names() const;
  // A hash of the components and the archives.
  [[nodiscard]] std::string id() const;
};

}  // namespace provision
