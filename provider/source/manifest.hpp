// Reads the JSON manifests in which NVIDIA lists the archives of each release.

#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "source/pin.hpp"

namespace provision {

// One parsed redistrib_<label>.json file.
class Manifest {
 public:
  Manifest(std::string product, Version label, std::string_view text);

  // Returns nothing if the manifest has no build for that platform and CUDA.
  [[nodiscard]] std::optional<Archive> archive(const std::string& name, const std::string& platform,
                                               const Version& cuda) const;
  [[nodiscard]] bool lists(const std::string& name) const { return data_.contains(name); }
  [[nodiscard]] Strings platforms(const std::string& name) const;

  static std::string file_name(const std::string& label) { return "redistrib_" + label + ".json"; }

 private:
  std::string product_;
  Version label_;
  Json data_;
};

// The manifest labels that occur in a folder listing from the server.
Strings labels_in_index(std::string_view index);

}  // namespace provision
