#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "source/pin.hpp"

namespace provision {

// One of NVIDIA's redistrib_<label>.json files.
class Manifest {
 public:
  Manifest(std::string product, Version label, std::string_view text);

  // Nothing when it has no build for that platform and CUDA.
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

// The labels that a folder's index mentions.
Strings labels_in_index(std::string_view index);

}  // namespace provision
