// Decides whether a header, library or folder belongs to the pin, to another toolkit, or to
// neither.

#pragma once

#include <optional>

#include "guard/rules.hpp"

namespace provision {

// A part of another toolkit that a step used, or would use.
struct Finding {
  enum class Kind { compiler, header, library };

  Kind kind;
  std::string what;  // a path, or a sentence if it was found inside a file
  std::string hint;

  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

class FileClassifier {
 public:
  // Files below the `allowed` paths never count as another toolkit's.
  FileClassifier(const PinRules& rules, const Strings& allowed);

  [[nodiscard]] const PinRules& rules() const { return rules_; }
  [[nodiscard]] bool is_allowed(const Path& path) const;

  [[nodiscard]] bool is_pins_header(const Path& file) const;
  [[nodiscard]] bool is_foreign_include_folder(const Path& folder) const;
  [[nodiscard]] std::optional<Finding> check_header(const Path& file) const;

  // The component that a library belongs to, judged by its file name. Null if it is not a toolkit
  // library.
  [[nodiscard]] const KnownComponent* component_of_library_file(const std::string& file_name) const;
  // The pin's library of the same name, in any version. Empty if the pin has none.
  [[nodiscard]] Path pins_counterpart(const Path& library) const;
  // Also true for a copy, such as one in an installed program's folder.
  [[nodiscard]] bool is_pins_library(const Path& file) const;
  [[nodiscard]] bool is_foreign_library_folder(const Path& folder) const;
  [[nodiscard]] std::optional<Finding> check_library(const Path& file) const;

  [[nodiscard]] bool is_foreign_nvcc(const Path& program) const;

 private:
  [[nodiscard]] bool holds_headers_of(const KnownComponent& part, const Path& folder) const;
  [[nodiscard]] const KnownComponent* component_of_header_name(const std::string& name) const;
  [[nodiscard]] std::optional<Finding> check_header_path(const Path& file) const;
  [[nodiscard]] bool is_the_projects_own(const KnownComponent& part, const Path& file) const;

  const PinRules& rules_;
  std::vector<Path> allowed_;
  Path real_include_;
  std::string include_start_;
  mutable std::map<std::string, bool> has_other_runtime_;  // by folder
};

// The paths in CUDA_PROVISION_ALLOW.
Strings allowed_paths();

// The absolute path with links resolved, as far as it exists.
Path real_path(const Path& path);

}  // namespace provision
