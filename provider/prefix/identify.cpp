#include "prefix/identify.hpp"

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

// The version that follows one of the markers in a program or library, read in flat memory.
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
  for (const auto& [path, item] : files) {
    if (item.record.is_file() && glob_match_any(patterns, path)) found.push_back(&item);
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
    for (const char* name : {"linux-x86_64", "linux-sbsa", "linux-ppc64le"}) {
      if (Platform::named(name).elf_machine == elf->machine)
        return "Linux on " + Platform::named(name).processor;
    }
    return "Linux on another processor";
  }
  return {};
}

void find_cuda_version(Contents& contents) {
  contents.cuda = cuda_version_in_header(text_of(contents.files, "include/cuda_runtime_api.h"));
  for (const Planned* nvcc : files_like(contents.files, {"bin/nvcc", "bin/nvcc.exe"})) {
    const Version series = version_behind(nvcc->origin, {"Cuda compilation tools, release "});
    if (series.empty()) continue;
    const Version exact = version_behind(nvcc->origin, {series.str() + ", V"});
    // Before CUDA 11, a release is named after its nvcc.
    contents.cuda = series.part(0) < 11 && series.covers(exact) ? exact : series;
    if (!exact.empty()) contents.releases = releases_holding("nvcc", exact);
  }
  for (const Component& component : components()) {
    if (component.library.empty() || !contents.releases.empty()) continue;
    for (const Planned* library :
         files_like(contents.files, {"lib64/lib" + component.library + ".so.*.*.*"})) {
      contents.releases = releases_holding(component.name, version_in_name(library->record.name));
    }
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

Version cuda_of_cudnn(const Stored& stored, const Plan& files) {
  const auto libraries = files_like(files, {"*/libcudnn*.so*", "*/cudnn*.dll"});
  for (const Planned* library : libraries) {
    FileBlob blob(library->origin);
    if (const int number =
            static_cast<int>(elf_constant_function(blob, "cudnnGetCudartVersion").value_or(0));
        number >= 9000) {
      return Version({number / 1000, number % 1000 / 10});
    }
  }
  for (const Record& record : stored.trees.front().inventory) {
    for (const char* marker : {"_cuda", "cudnn_cu"}) {
      Version named = Version::leading(text_after(record.name, marker, "-/"));
      if (has_text(record.name, "cudnn") && named.part(0) >= 9) return named;
    }
  }
  // From CUDA 11, the libraries that it loads are named after the CUDA major.
  for (const Planned* library : libraries) {
    if (!glob_match_any({"*ops_infer*", "*cudnn_graph*", "*runtime_compiled*"},
                        library->record.name))
      continue;
    const Version loaded = version_behind(
        library->origin,
        {"libcublas.so.", "libcublasLt.so.", "libnvrtc.so.", "cublas64_", "cublasLt64_"});
    if (loaded.part(0) >= 10) return loaded.first(1);
  }
  return {};
}

}  // namespace

Contents identify(const Stored& stored, const Platform& platform, const Version& cuda) {
  Pin everything{cuda, {}, {}, {}};
  for (const Component& component : components()) everything.components.push_back(component.name);
  Contents contents;
  contents.files = place_files({stored}, everything, platform);
  contents.foreign_platform = other_platform(contents.files, platform);
  find_cuda_version(contents);
  contents.cudnn = cudnn_version_in_header(text_of(contents.files, "include/cudnn_version.h") +
                                           "\n" + text_of(contents.files, "include/cudnn.h"));
  for (const Planned* library : files_like(contents.files, {"lib64/libcudnn.so.*.*.*"})) {
    if (contents.cudnn.empty()) contents.cudnn = version_in_name(library->record.name).first(3);
  }
  contents.cudnn_cuda = cuda_of_cudnn(stored, contents.files);
  return contents;
}

}  // namespace provision
