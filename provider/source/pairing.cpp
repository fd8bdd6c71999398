#include "source/pairing.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

// The shortest request text that selects the release `other` in place of `asked`.
std::string words_for(const Component& product, const Version& other, const Version& asked) {
  const bool major_is_enough = other.part(0) != asked.part(0) &&
                               other.part(0) == known_releases(product.name).front().part(0);
  const std::string version = other.first(major_is_enough ? 1 : 2).str();
  return product.keyword.empty() ? product.name + "=" + version : product.keyword + " " + version;
}

// Its hint names both ways out: another version of the product, and another CUDA.
Error no_build_error(const std::string& product, const Version& version, const Version& cuda) {
  const Versions built_for = cuda_series_of(product, version);
  const Versions releases = known_releases(product);
  const auto newest = [](const Versions& versions, const auto& fits) {
    const auto found = std::ranges::find_if(versions, fits);
    return found == versions.end() ? Version() : *found;
  };
  const Version exact =
      newest(releases, [&](const Version& v) { return !version.empty() && version.covers(v); });
  const Version other =
      newest(releases, [&](const Version& v) { return may_have_build(product, v, cuda); });
  const Version other_cuda =
      newest(known_releases("cuda"), [&](const Version& v) { return built_for.back().covers(v); });
  const std::string subject =
      trim(product_title(product) + " " + (exact.empty() ? version : exact).str());
  return {Error::Kind::not_found,
          fmt::format("{} has no build for CUDA {}", subject, cuda.first(2).str()),
          fmt::format("NVIDIA builds {} for CUDA {}", subject,
                      replace_all(join(built_for), ", ", " and ")),
          fmt::format(
              "use {}VERSION {}",
              other.empty() ? "" : words_for(*find_component(product), other, version) + ", or ",
              other_cuda.first(2).str())};
}

}  // namespace

void check_pairing(const Request& request) {
  const Version cuda = request.cuda.numbers;
  for (const std::string& name : request.component_names()) {
    const std::string product = without_static(name);
    if (!is_product(name)) continue;
    if (find_component(product)->linux_only && Platform::named(request.platform).windows()) {
      throw Error(Error::Kind::not_found,
                  fmt::format("{} has no build for {}", product_title(product), request.platform),
                  "NVIDIA builds it only for Linux", "leave it out of COMPONENTS on Windows");
    }
    if (cuda.empty()) continue;
    const Version version = request.version_of(product).numbers;
    if (!cuda_series_of(product, version).empty() && !may_have_build(product, version, cuda))
      throw no_build_error(product, version, cuda);
  }
}

}  // namespace provision
