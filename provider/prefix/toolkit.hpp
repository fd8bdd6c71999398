// Where a toolkit on disk keeps its files, and which versions its headers state. It may be one of
// our prefixes or any other toolkit.

#pragma once

#include <functional>
#include <optional>

#include "base/os.hpp"
#include "base/platform.hpp"
#include "catalog/components.hpp"
#include "source/pin.hpp"

namespace provision {

struct Toolkit {
  Path root;
  Path include;
  Path libraries;  // the folder that the linker reads
  Path runtime;    // the folder that the loader reads
  Path nvcc;
  Strings runtime_files{};

  // The layout of one of our prefixes. Until it is published, its files are in `staged`.
  static Toolkit prefix(const Path& root, const Platform& platform, const Path& staged = {});
  // Examines a toolkit of any layout. Returns nothing if it has no nvcc, headers or runtime
  // library.
  static std::optional<Toolkit> inspect(const Path& root);

  // The path by which to start nvcc. On Windows it may have short names; see os::ascii_path.
  [[nodiscard]] Path nvcc_to_run() const { return os::ascii_path(nvcc); }

  // These read the headers, so that nothing has to run. They are empty if the headers are absent.
  [[nodiscard]] Version cuda_version() const;
  [[nodiscard]] ProductVersions product_versions() const;

  // The sonames or DLL names of the libraries that match the pattern, which has no "lib" and no
  // version.
  [[nodiscard]] Strings shared_libraries(const std::string& pattern) const;
  // The component's main library, and those that go with it if the toolkit has them.
  [[nodiscard]] Strings libraries_to_link(const Component& component) const;
};

Version cuda_version_in_header(std::string_view header);
Version product_version_in_header(const Component& product, std::string_view header);
// `read_header` returns the text of a header by its name, or an empty string if it is absent.
ProductVersions products_in_headers(
    const std::function<std::string(const std::string&)>& read_header);

bool is_our_prefix(const Path& root);

}  // namespace provision
