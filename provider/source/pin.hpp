#pragma once

#include <map>

#include "base/version.hpp"
#include "source/archive.hpp"

namespace provision {

// By the product's name.
using ProductVersions = std::map<std::string, Version>;

// The answer to a request: one complete toolkit, in exact versions and bytes.
struct Pin {
  Version cuda;
  ProductVersions products{};
  Strings components{};  // with all dependencies, and with the products
  Archives archives{};   // a later one's files replace an earlier one's
  // For cross builds: the programs that run on the build machine, by that machine's platform.
  std::map<std::string, Archives> tools{};

  bool operator==(const Pin&) const = default;

  [[nodiscard]] bool has(const std::string& component) const {
    return contains(components, component);
  }
  // Empty if the pin has no such product.
  [[nodiscard]] Version product_version(const std::string& product) const;
  // A product's own version; for a part of the toolkit, the release.
  [[nodiscard]] Version version_of(const std::string& component) const;
  // Names the toolkit, and the products that have a keyword.
  [[nodiscard]] std::string title() const;
  // Its archives, then those of its tools.
  [[nodiscard]] Archives all_archives() const;
  // Where they come from, without the user's own files.
  [[nodiscard]] Strings source_names() const;
  // Covers the archives and the components.
  [[nodiscard]] std::string id() const;
};

}  // namespace provision
