#include "flow/external.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

bool toolkit_has(const Toolkit& toolkit, const Component& component) {
  return std::ranges::all_of(component.required,
                             [&](const std::string& file) {
                               const std::string name = text_after(file, "/", "");
                               if (file.starts_with("include/"))
                                 return is_file(toolkit.include / name) ||
                                        is_file(toolkit.include / "cccl" / name);
                               // Distributions keep nvcc's internal programs in different places,
                               // so only bin/ is checked.
                               return !file.starts_with("bin/") ||
                                      is_file(toolkit.root / (file + os::program_suffix));
                             }) &&
         (component.library.empty() || !toolkit.shared_libraries(component.library).empty());
}

Error unfit_toolkit(const Path& root, const std::string& cause) {
  return {"cannot use the toolkit in " + root.string(), cause,
          "name a toolkit that fits in CUDA_PROVISION_USE, or unset it"};
}

ProductVersions fitting_products(const Toolkit& toolkit, const Request& request,
                                 const std::optional<Pin>& locked) {
  ProductVersions found = toolkit.product_versions();
  std::erase_if(found, [&](const auto& product) { return !request.names(product.first); });
  for (const auto& [product, version] : found) {
    const Version wanted = locked ? locked->product_version(product).first(2)
                                  : request.version_of(product).numbers.first(3);
    if (wanted.overlaps(version)) continue;
    throw unfit_toolkit(
        toolkit.root, fmt::format("it has {0} {1}, and the pin is {0} {2}", product_title(product),
                                  version.str(), wanted.str()));
  }
  return found;
}

}  // namespace

Installation external_installation(const Request& request, const std::optional<Pin>& locked,
                                   const Path& root) {
  const auto toolkit = Toolkit::inspect(normal_path(root));
  if (!toolkit) throw unfit_toolkit(root, "it has no bin/nvcc, headers and runtime library");

  Pin pin{toolkit->cuda_version()};
  const Version cuda = (locked ? locked->cuda : request.cuda.numbers).first(2);
  if (!cuda.covers(pin.cuda))
    throw unfit_toolkit(
        root, fmt::format("it is CUDA {}, and the pin is {}", pin.cuda.str(), cuda.str()));
  pin.products = fitting_products(*toolkit, request, locked);

  const Strings needed =
      with_dependencies(request.component_names(), pin.cuda, Platform::named(request.platform));
  for (const Component& component : components()) {
    const bool wanted = contains(needed, component.name);
    const bool present = toolkit_has(*toolkit, component);
    if (wanted && !present) {
      throw unfit_toolkit(root, component.is_product()
                                    ? "it has no " + component.title
                                    : "it lacks the component " + component.name);
    }
    if (wanted || (present && request.wants_all() && !component.is_product()))
      pin.components.push_back(component.name);
  }
  return {{request, pin}, {}, {}, {}, {}, *toolkit};
}

}  // namespace provision
