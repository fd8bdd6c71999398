#include "prefix/toolkit.hpp"

#include "base/files.hpp"
#include "prefix/sonames.hpp"

namespace provision {
namespace {

// The value of a macro in the header, or -1 if it is not defined as a number.
int defined_number(std::string_view header, const std::string& name, bool may_name_another = true) {
  for (const std::string& line : split(header, "\n")) {
    const Strings words = has_text(line, name) ? split(line, " \t#") : Strings();
    if (words.size() < 3 || words[0] != "define" || words[1] != name) continue;
    if (const Version number = Version::leading(words[2]); !number.empty()) return number.part(0);
    if (may_name_another) return defined_number(header, words[2], false);
  }
  return -1;
}

Strings file_names_in(const Path& folder) {
  Strings names;
  for (const Path& file : list_folder(folder)) names.push_back(file.filename().string());
  return names;
}

Path first_holding(const Path& root, const Strings& folders, const std::string& pattern) {
  for (const std::string& folder : folders) {
    for (const std::string& name : file_names_in(root / folder)) {
      if (glob_match(pattern, name)) return root / folder;
    }
  }
  return {};
}

}  // namespace

Version cuda_version_in_header(std::string_view header) {
  const int number = defined_number(header, "CUDART_VERSION");
  return number <= 0 ? Version() : Version({number / 1000, number % 1000 / 10});
}

Version product_version_in_header(const Component& product, std::string_view header) {
  std::vector<int> parts;
  for (const std::string& macro : product.version_macros) {
    const int number = defined_number(header, macro);
    if (number < 0) break;
    parts.push_back(number);
  }
  return Version(parts);
}

ProductVersions products_in_headers(
    const std::function<std::string(const std::string&)>& read_header) {
  ProductVersions found;
  for (const Component* product : products()) {
    std::string text;
    for (const std::string& header : product->version_headers) text += read_header(header) + "\n";
    if (const Version version = product_version_in_header(*product, text); !version.empty())
      found[product->name] = version;
  }
  return found;
}

Toolkit Toolkit::prefix(const Path& root, const Platform& platform, const Path& staged) {
  const bool windows = platform.windows();
  const char* runtime = windows ? "bin" : "lib64";
  return {root,
          root / "include",
          windows ? root / "lib" / "x64" : root / runtime,
          root / runtime,
          root / "bin" / (windows ? "nvcc.exe" : "nvcc"),
          file_names_in((staged.empty() ? root : staged) / runtime)};
}

std::optional<Toolkit> Toolkit::inspect(const Path& root) {
  const Platform& platform = Platform::host();
  Toolkit toolkit = prefix(root, platform);
  if (!is_file(toolkit.nvcc)) return std::nullopt;
  if (!platform.windows()) {
    const std::string target = "targets/" + platform.target_folders.front();
    toolkit.include = first_holding(root, {"include", target + "/include"}, "cuda_runtime_api.h");
    toolkit.libraries = first_holding(
        root, {"lib64", target + "/lib", "lib/" + platform.triplet, "lib"}, "libcudart.so*");
    toolkit.runtime = toolkit.libraries;
    toolkit.runtime_files = file_names_in(toolkit.runtime);
  }
  return toolkit.cuda_version().empty() || toolkit.libraries.empty() ? std::nullopt
                                                                     : std::optional(toolkit);
}

Version Toolkit::cuda_version() const {
  return include.empty() ? Version()
                         : cuda_version_in_header(read_if_present(include / "cuda_runtime_api.h"));
}

ProductVersions Toolkit::product_versions() const {
  return products_in_headers(
      [&](const std::string& name) { return read_if_present(include / name); });
}

Strings Toolkit::shared_libraries(const std::string& pattern) const {
  Strings names;
  for (const std::string& name : runtime_files) {
    if (!glob_match_any({pattern + "64_*.dll", pattern + "_1*.dll", pattern + ".dll",
                         "lib" + pattern + ".so.*"},
                        name))
      continue;
    // Of a library's versioned names, the shortest is its soname.
    const std::string link_name = link_name_of(name);
    if (names.empty() || link_name.empty() || link_name_of(names.back()) != link_name) {
      names.push_back(name);
    } else if (name.size() < names.back().size()) {
      names.back() = name;
    }
  }
  return names;
}

Strings Toolkit::libraries_to_link(const Component& component) const {
  Strings names{component.library};
  for (const std::string& name : component.linked_too) {
    if (!shared_libraries(name).empty()) names.push_back(name);
  }
  return names;
}

bool is_our_prefix(const Path& root) { return is_file(root / "provision.json"); }

}  // namespace provision
