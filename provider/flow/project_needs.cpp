#include "flow/project_needs.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/report.hpp"

namespace provision {

BuildSystem ProjectNeeds::build_system() const {
  return build_.system ? *build_.system : build_system_of(project_);
}

const TorchSearch& ProjectNeeds::torch() {
  if (!torch_) torch_ = find_torch(project_, build_.options);
  return *torch_;
}

Uses ProjectNeeds::uses_of_project(const Request& request) {
  const report::Task task("Reading the project for the components that it uses");
  const bool follows_torch = request.cuda.is_torch() && torch().found;
  ScanSettings settings{project_, build_.folder, build_.options,
                        Platform::named(request.platform).windows(),
                        follows_torch ? torch().found->cuda : request.cuda.numbers};
  for (const WantedComponent& component : request.components)
    settings.named.push_back(component.name);
  return scan_project(build_system(), settings);
}

Uses ProjectNeeds::uses_to_add(const Request& request) {
  Uses uses;
  if (request.wants_auto()) {
    uses = uses_of_project(request);
    for (const std::string& component : build_.components_seen)
      uses.add(WantedComponent::parse(component).pinned_name(), Tristate::maybe, build_.folder);
  }
  if (request.cuda.is_torch() && torch().found)
    torch().found->add_uses(Platform::named(request.platform).windows(), uses);
  return uses;
}

Request ProjectNeeds::with_pytorch_versions(Request request) {
  if (!request.follows_torch()) return request;
  const auto& [found, where] = torch();
  if (!found) {
    throw Error("cannot find PyTorch, whose version the request asks for", where,
                "activate the environment that has it, or name libtorch's folder in Torch_DIR");
  }
  if (found->cuda.empty()) {
    throw Error("this PyTorch has no CUDA",
                where + " was built for the CPU, or for another maker's GPUs",
                "install a PyTorch that was built with CUDA, or name a version in place of torch");
  }
  if (request.cuda.is_torch()) request.cuda = WantedVersion::of(found->cuda);
  for (WantedComponent& component : request.components) {
    if (!component.version.is_torch()) continue;
    if (!found->products.contains(component.name)) {
      throw Error(fmt::format("cannot tell which {} this PyTorch was built with",
                              product_title(component.name)),
                  "the files of " + where + " name none", "name a version in place of torch");
    }
    component.version = WantedVersion::of(found->products.at(component.name));
  }
  return request;
}

std::string ProjectNeeds::mismatch_with_torch(const LockEntry& entry) {
  if (!entry.request.follows_torch() || !torch().found) return {};
  const Request wanted = with_pytorch_versions(entry.request);
  Strings differences;
  if (!wanted.cuda.numbers.covers(entry.pin.cuda))
    differences.push_back("CUDA " + wanted.cuda.str());
  for (const auto& [product, version] : entry.pin.products) {
    if (!wanted.version_of(product).numbers.overlaps(version))
      differences.push_back(product_title(product) + " " + wanted.version_of(product).str());
  }
  return differences.empty()
             ? ""
             : fmt::format("the lock pins {}, and {} was built with {}", entry.pin.title(),
                           torch().where_it_looked, join(differences, " and "));
}

}  // namespace provision
