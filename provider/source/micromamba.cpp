#include "source/micromamba.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

Json micromamba_release() { return Json::parse(resource("provider/catalog/data/micromamba.json")); }

}  // namespace

bool has_pinned_micromamba(const Platform& machine) {
  return micromamba_release().at("builds").contains(machine.generic().conda_subdir);
}

Archive micromamba_archive(const Platform& machine) {
  const Json release = micromamba_release();
  const std::string& subdir = machine.generic().conda_subdir;
  if (!has_pinned_micromamba(machine)) {
    throw Error(Error::Kind::unavailable, "cannot get micromamba",
                "none is pinned for " + machine.name, "install micromamba, mamba or conda");
  }
  const Json& build = release.at("builds").at(subdir);
  return {.origin = MicromambaRelease{},
          .name = "micromamba",
          .version = text_at(release, "version"),
          .product = "host",
          .file = "micromamba-" + subdir,
          .sha256 = text_at(build, "sha256"),
          .size = build.at("size").get<uint64_t>()};
}

std::string micromamba_url(const Archive& archive) {
  return text_at(micromamba_release(), "folder") + "/" + archive.file;
}

}  // namespace provision
