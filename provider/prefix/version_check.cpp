#include "prefix/version_check.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/releases.hpp"
#include "prefix/file_versions.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

[[noreturn]] void throw_not_pinned(const Pin& pin, const std::string& what_the_files_say) {
  throw Error(fmt::format("the files for {} are of another version", pin.title()),
              what_the_files_say,
              "if the lock was edited by hand, restore it, or run `cuda-provision lock --update`; "
              "else the mirror lists the wrong files");
}

// The catalog knows the version of a few parts in each release.
void require_part_of_release(const Pin& pin, const std::string& component, const Version& version) {
  if (version.empty() || component_version(pin.cuda, component).empty()) return;
  const Versions releases = releases_holding(component, version);
  if (releases.empty() || contains(releases, pin.cuda)) return;
  throw_not_pinned(pin, fmt::format("their {} is {}, of CUDA {}", component, version.str(),
                                    releases.front().str()));
}

void require_pinned_toolkit(const Plan& files, const Pin& pin) {
  const Version runtime = cuda_version_in_header(text_of(files, "include/cuda_runtime_api.h"));
  if (!runtime.covers(pin.cuda))
    throw_not_pinned(pin, "their headers are of CUDA " + runtime.str());
  const NvccVersion nvcc = nvcc_version(files);
  if (!nvcc.series.covers(pin.cuda))
    throw_not_pinned(pin, "their nvcc is of CUDA " + nvcc.series.str());
  require_part_of_release(pin, "nvcc", nvcc.exact);
  for (const Component& component : components()) {
    if (!component.library.empty())
      require_part_of_release(pin, component.name, library_version(files, component));
  }
}

}  // namespace

void require_pinned_versions(const Plan& files, const Pin& pin) {
  require_pinned_toolkit(files, pin);
  for (const auto& [name, stated] : products_by_headers(files)) {
    if (!pin.products.contains(name)) continue;
    const Component& product = *find_component(name);
    if (!stated.overlaps(pin.products.at(name)))
      throw_not_pinned(pin, fmt::format("they hold {} {}", product.title, stated.str()));
    if (const Version cuda = stated_cuda_of(product, files); !cuda.first(1).covers(pin.cuda))
      throw_not_pinned(pin,
                       fmt::format("their {} is built for CUDA {}", product.title, cuda.str()));
  }
}

}  // namespace provision
