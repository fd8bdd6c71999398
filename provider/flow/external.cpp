#include "flow/external.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

bool toolkit_has(const Toolkit& toolkit, const Component& component) {
  return std::all_of(component.required.begin(), component.required.end(),
                     [&](const std::string& file) {
                       const std::string name = text_after(file, "/", "");
                       if (file.starts_with("include/"))
                         return is_file(toolkit.include / name) ||
                                is_file(toolkit.include / "cccl" / name);
                       // A distribution keeps nvcc's inner parts where it likes.
                       return !file.starts_with("bin/") ||
                              is_file(toolkit.root / (file + os::program_suffix));
                     }) &&
         (component.library.empty() || !toolkit.shared_libraries(component.library).empty());
}

}  // namespace

Installation external_installation(const Workspace& workspace, const Request& request,
                                   const Path& root) {
  const auto unfit = [&](const std::string& cause) {
    return Error("cannot use the toolkit in " + root.string(), cause,
                 "name a toolkit that fits in CUDA_PROVISION_USE, or unset it");
  };
  const auto toolkit = Toolkit::inspect(normal_path(root));
  if (!toolkit) throw unfit("it has no bin/nvcc, headers and runtime library");

  Pin pin{toolkit->cuda_version(),
          request.cudnn.empty() ? Version() : toolkit->cudnn_version(),
          {},
          {}};
  const Lock lock = Lock::read(workspace.lock_file);
  const LockEntry* locked = lock.find(request);
  const Version cuda = (locked != nullptr ? locked->pin.cuda : request.cuda_version()).first(2);
  const Version cudnn =
      locked != nullptr ? locked->pin.cudnn.first(2) : request.product_version("cudnn").first(3);
  if (!cuda.covers(pin.cuda))
    throw unfit(fmt::format("it is CUDA {}, and the pin is {}", pin.cuda.str(), cuda.str()));
  if (!request.cudnn.empty() && (pin.cudnn.empty() || !cudnn.covers(pin.cudnn))) {
    throw unfit(fmt::format("it has {}, and the pin is cuDNN {}",
                            pin.cudnn.empty() ? "no cuDNN" : "cuDNN " + pin.cudnn.str(),
                            cudnn.empty() ? request.cudnn : cudnn.str()));
  }

  const Strings needed =
      with_dependencies(request.component_names(), pin.cuda, Platform::named(request.platform));
  for (const Component& component : components()) {
    const bool wanted = contains(needed, component.name);
    const bool present = toolkit_has(*toolkit, component);
    if (wanted && !present) throw unfit("it lacks the component " + component.name);
    if (wanted ||
        (present && contains(needed, "all") && component.role != Component::Role::product))
      pin.components.push_back(component.name);
  }
  return {{request, pin}, {}, {}, {}, {}, *toolkit};
}

}  // namespace provision
