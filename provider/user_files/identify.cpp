#include "user_files/identify.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "prefix/file_versions.hpp"
#include "prefix/sonames.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

std::string other_platform(const Plan& files, const Platform& platform) {
  if (!files_like(files, {"*.dll", "bin/*.exe"}).empty())
    return platform.windows() ? "" : "Windows";
  for (const PlannedFile* item : files_like(files, {"bin/nvcc", "lib64/*.so*"})) {
    const auto elf = read_elf(item->origin);
    if (!elf) continue;
    if (elf->machine == platform.elf_machine) return {};
    for (const Platform& other : Platform::all()) {
      if (other.elf_machine == elf->machine) return "Linux on " + other.processor;
    }
    return "Linux on another processor";
  }
  return {};
}

void find_cuda_version(FileContents& contents) {
  contents.cuda = cuda_version_in_header(text_of(contents.files, "include/cuda_runtime_api.h"));
  if (const auto [series, exact] = nvcc_version(contents.files); !series.empty()) {
    // Before CUDA 11, a release is named after its nvcc.
    contents.cuda = series.part(0) < 11 && series.covers(exact) ? exact : series;
    if (!exact.empty()) contents.releases = releases_holding("nvcc", exact);
  }
  for (const Component& component : components()) {
    if (component.library.empty() || !contents.releases.empty()) continue;
    if (const Version version = library_version(contents.files, component); !version.empty())
      contents.releases = releases_holding(component.name, version);
  }
  const Json listed = Json::parse(text_of(contents.files, "version.json"), nullptr, false);
  const Version stated =
      listed.is_object()
          ? Version::leading(text_at(listed.value("cuda", Json::object()), "version"))
          : Version();
  if (contents.cuda.covers(stated) && contains(known_releases("cuda"), stated))
    contents.releases = {stated};
  if (!contents.cuda.empty())
    std::erase_if(contents.releases,
                  [&](const Version& release) { return !contents.cuda.covers(release); });
}

// A run-time package has no headers, so its version comes from the names of its libraries.
ProductVersions stated_products(const Plan& files) {
  ProductVersions stated = products_by_headers(files);
  for (const Component* product : products()) {
    if (product->version_macros.empty())
      continue;  // a bundle, whose libraries have versions of their own
    for (const PlannedFile* library :
         files_like(files, {"lib64/lib" + product->library + ".so.*.*.*"}))
      stated.emplace(product->name, version_in_name(library->record.name).first(3));
  }
  return stated;
}

}  // namespace

FileContents identify(const StoredArchive& stored, const Platform& platform, const Version& cuda) {
  Pin everything{cuda};
  for (const Component& component : components()) everything.components.push_back(component.name);
  FileContents contents;
  contents.files = place_files({stored}, everything, platform);
  contents.foreign_platform = other_platform(contents.files, platform);
  find_cuda_version(contents);
  contents.products = stated_products(contents.files);
  return contents;
}

Version cuda_of_product(const Component& product, const StoredArchive& stored, const Plan& files) {
  if (Version stated = stated_cuda_of(product, files); !stated.empty()) return stated;
  for (const FileRecord& record : stored.trees.front().inventory) {
    for (const std::string& marker : {std::string("_cuda"), product.name + "_cu"}) {
      Version named = Version::leading(text_after(record.name, marker, "-/"));
      if (has_text(record.name, product.name) && named.part(0) >= 9) return named;
    }
  }
  // From CUDA 11 on, the libraries that the product loads have the CUDA major in their names.
  for (const PlannedFile* library : libraries_of(product, files)) {
    if (!glob_match_any({"*ops_infer*", "*_graph*", "*runtime_compiled*"}, library->record.name))
      continue;
    const Version loaded = version_behind(
        library->origin,
        {"libcublas.so.", "libcublasLt.so.", "libnvrtc.so.", "cublas64_", "cublasLt64_"});
    if (loaded.part(0) >= 10) return loaded.first(1);
  }
  return {};
}

}  // namespace provision
