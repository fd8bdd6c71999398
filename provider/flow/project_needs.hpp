#pragma once

// What a request leaves to the project: the components behind `auto`, and the versions behind
// `torch`.

#include "lock/entry.hpp"
#include "scan/project_scan.hpp"
#include "scan/torch.hpp"

namespace provision {

// What the user or a module tells of the build.
struct BuildDescription {
  std::optional<BuildSystem> system{};  // by default, as the project's files show
  Path folder{};
  StringMap options{};
  Strings components_seen{};  // by earlier configures of that folder
};

class ProjectNeeds {
 public:
  ProjectNeeds(Path project, BuildDescription build)
      : project_(std::move(project)), build_(std::move(build)) {}

  [[nodiscard]] BuildSystem build_system() const;
  // What the project's files use, whether or not the request says `auto`.
  Uses uses_of_project(const Request& request);
  // What the words `auto` and `torch` in the request stand for.
  Uses uses_to_add(const Request& request);

  // With numbers in place of `torch`. Throws if there is no PyTorch, or it has no CUDA.
  Request with_torchs_versions(Request request);
  // Why the pin is not for the active PyTorch; empty if it is, or if there is no PyTorch here.
  std::string mismatch_with_torch(const LockEntry& entry);

 private:
  const TorchSearch& torch();

  Path project_;
  BuildDescription build_;
  std::optional<TorchSearch> torch_;
};

}  // namespace provision
