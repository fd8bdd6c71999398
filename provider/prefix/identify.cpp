#include "prefix/identify.hpp"

#include <fmt/format.h>

#include "base/elf.hpp"
#include "base/files.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "prefix/sonames.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

std::string text_of(const Plan& files, const std::string& path) {
  const auto found = files.find(path);
  return found == files.end() || !found->second.record.is_file()
             ? ""
             : read_file(found->second.origin, size_t{8} << 20);
}

// The version that follows one of the markers in a binary. The file is read in windows, to bound
// memory.
Version version_behind(const Path& file, const Strings& markers) {
  constexpr size_t window = size_t{1} << 20;
  constexpr size_t overlap = 128;
  FileBlob blob(file);
  for (uint64_t offset = 0; offset < blob.size(); offset += window) {
    const std::string bytes = blob.read(offset, window + overlap);
    for (const std::string& marker : markers) {
      for (size_t at = bytes.find(marker); at < window; at = bytes.find(marker, at + 1)) {
        if (Version version = Version::leading(bytes.substr(at + marker.size(), 32));
            !version.empty())
          return version;
      }
    }
  }
  return {};
}

std::vector<const Planned*> files_like(const Plan& files, const Strings& patterns) {
  std::vector<const Planned*> found;
  for (const std::string& pattern : patterns) {
    const std::string start = pattern.substr(0, pattern.find('*'));
    for (auto at = files.lower_bound(start); at != files.end() && at->first.starts_with(start);
         ++at) {
      if (at->second.record.is_file() && glob_match(pattern, at->first))
        found.push_back(&at->second);
    }
  }
  return found;
}

std::string other_platform(const Plan& files, const Platform& platform) {
  if (!files_like(files, {"*.dll", "bin/*.exe"}).empty())
    return platform.windows() ? "" : "Windows";
  for (const Planned* item : files_like(files, {"bin/nvcc", "lib64/*.so*"})) {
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

struct NvccVersion {
  Version series;
  Version exact;
};

NvccVersion nvcc_version(const Plan& files) {
  for (const Planned* nvcc : files_like(files, {"bin/nvcc", "bin/nvcc.exe"})) {
    const Version series = version_behind(nvcc->origin, {"Cuda compilation tools, release "});
    if (!series.empty()) return {series, version_behind(nvcc->origin, {series.str() + ", V"})};
  }
  return {};
}

Version library_version(const Plan& files, const Component& component) {
  const auto libraries = files_like(files, {"lib64/lib" + component.library + ".so.*.*.*"});
  return libraries.empty() ? Version() : version_in_name(libraries.back()->record.name);
}

void find_cuda_version(Contents& contents) {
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

ProductVersions products_by_headers(const Plan& files) {
  return products_in_headers(
      [&](const std::string& header) { return text_of(files, "include/" + header); });
}

// A run-time package has no headers, so its version comes from the names of its libraries.
ProductVersions stated_products(const Plan& files) {
  ProductVersions stated = products_by_headers(files);
  for (const Component* product : products()) {
    if (product->version_macros.empty())
      continue;  // a bundle, whose libraries have versions of their own
    for (const Planned* library : files_like(files, {"lib64/lib" + product->library + ".so.*.*.*"}))
      stated.emplace(product->name, version_in_name(library->record.name).first(3));
  }
  return stated;
}

std::vector<const Planned*> libraries_of(const Component& product, const Plan& files) {
  return files_like(files,
                    {"lib64/lib" + product.library + "*.so*", "bin/" + product.library + "*.dll"});
}

Version stated_cuda_of(const Component& product, const Plan& files) {
  if (product.cuda_version_function.empty()) return {};
  for (const Planned* library : libraries_of(product, files)) {
    FileBlob blob(library->origin);
    const int number =
        static_cast<int>(elf_constant_function(blob, product.cuda_version_function).value_or(0));
    if (number >= 9000) return Version({number / 1000, number % 1000 / 10});
  }
  return {};
}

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

Contents identify(const Stored& stored, const Platform& platform, const Version& cuda) {
  Pin everything{cuda};
  for (const Component& component : components()) everything.components.push_back(component.name);
  Contents contents;
  contents.files = place_files({stored}, everything, platform);
  contents.foreign_platform = other_platform(contents.files, platform);
  find_cuda_version(contents);
  contents.products = stated_products(contents.files);
  return contents;
}

Version cuda_of_product(const Component& product, const Stored& stored, const Plan& files) {
  if (Version stated = stated_cuda_of(product, files); !stated.empty()) return stated;
  for (const Record& record : stored.trees.front().inventory) {
    for (const std::string& marker : {std::string("_cuda"), product.name + "_cu"}) {
      Version named = Version::leading(text_after(record.name, marker, "-/"));
      if (has_text(record.name, product.name) && named.part(0) >= 9) return named;
    }
  }
  // From CUDA 11 on, the libraries that the product loads have the CUDA major in their names.
  for (const Planned* library : libraries_of(product, files)) {
    if (!glob_match_any({"*ops_infer*", "*_graph*", "*runtime_compiled*"}, library->record.name))
      continue;
    const Version loaded = version_behind(
        library->origin,
        {"libcublas.so.", "libcublasLt.so.", "libnvrtc.so.", "cublas64_", "cublasLt64_"});
    if (loaded.part(0) >= 10) return loaded.first(1);
  }
  return {};
}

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
