#include "prefix/file_versions.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "prefix/sonames.hpp"
#include "prefix/toolkit.hpp"

namespace provision {

std::vector<const PlannedFile*> files_like(const Plan& files, const Strings& patterns) {
  std::vector<const PlannedFile*> found;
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

std::string text_of(const Plan& files, const std::string& path) {
  const auto found = files.find(path);
  return found == files.end() || !found->second.record.is_file()
             ? ""
             : read_file(found->second.origin, size_t{8} << 20);
}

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

NvccVersion nvcc_version(const Plan& files) {
  for (const PlannedFile* nvcc : files_like(files, {"bin/nvcc", "bin/nvcc.exe"})) {
    const Version series = version_behind(nvcc->origin, {"Cuda compilation tools, release "});
    if (!series.empty()) return {series, version_behind(nvcc->origin, {series.str() + ", V"})};
  }
  return {};
}

Version library_version(const Plan& files, const Component& component) {
  const auto libraries = files_like(files, {"lib64/lib" + component.library + ".so.*.*.*"});
  return libraries.empty() ? Version() : version_in_name(libraries.back()->record.name);
}

ProductVersions products_by_headers(const Plan& files) {
  return products_in_headers(
      [&](const std::string& header) { return text_of(files, "include/" + header); });
}

std::vector<const PlannedFile*> libraries_of(const Component& product, const Plan& files) {
  return files_like(files,
                    {"lib64/lib" + product.library + "*.so*", "bin/" + product.library + "*.dll"});
}

Version stated_cuda_of(const Component& product, const Plan& files) {
  if (product.cuda_version_function.empty()) return {};
  for (const PlannedFile* library : libraries_of(product, files)) {
    FileBlob blob(library->origin);
    const int number =
        static_cast<int>(elf_constant_function(blob, product.cuda_version_function).value_or(0));
    if (number >= 9000) return Version({number / 1000, number % 1000 / 10});
  }
  return {};
}

}  // namespace provision
