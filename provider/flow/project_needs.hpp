// Expands the parts of a request that depend on the project: the component `auto`, and the version
// `torch`.

#pragma once

#include "lock/entry.hpp"
#include "scan/project_scan.hpp"
#include "scan/torch.hpp"

namespace provision {

// What the user or a module says about the build.
struct BuildDescription {
  std::optional<BuildSystem> system{};  // detected from the project's files if not given
  Path folder{};
  StringMap options{};
  Strings components_seen{};  // the components that earlier configures of that folder found
};

class ProjectNeeds {
 public:
  ProjectNeeds(Path project, BuildDescription build)
      : project_(std::move(project)), build_(std::move(build)) {}

  [[nodiscard]] BuildSystem build_system() const;
  // What the project's files use, whether or not the request says `auto`.
  Uses uses_of_project(const Request& request);
  // The components that `auto` and `torch` in the request stand for.
  Uses uses_to_add(const Request& request);

  // Replaces `torch` with version numbers. Throws if there is no PyTorch, or it has no CUDA.
  Request with_pytorch_versions(Request request);
  // Says how the pin differs from the active PyTorch. Empty if it matches, or if there is no
  // PyTorch here.
  std::string mismatch_with_torch(const LockEntry& entry);

 private:
  const TorchSearch& torch();

  Path project_;
  BuildDescription build_;
  std::optional<TorchSearch> torch_;
};

}  // namespace provision
