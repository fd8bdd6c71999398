#pragma once

#include <functional>
#include <optional>

#include "base/os.hpp"
#include "base/platform.hpp"
#include "catalog/components.hpp"
#include "source/pin.hpp"

namespace provision {

// A toolkit on disk, ours or another's.
struct Toolkit {
  Path root;
  Path include;
  Path libraries;  // what the linker reads
  Path runtime;    // what the loader reads
  Path nvcc;
  Strings runtime_files{};

  // Where things are in a prefix of ours. `staged` holds its files until it is published.
  static Toolkit prefix(const Path& root, const Platform& platform, const Path& staged = {});
  // Finds them in a folder of any layout; nothing if it has no nvcc or no headers.
  static std::optional<Toolkit> inspect(const Path& root);

  // The spelling by which to start nvcc. On Windows it may have short names; see os::ascii_path.
  [[nodiscard]] Path nvcc_to_run() const { return os::ascii_path(nvcc); }

  // From its headers, so that nothing has to run. Empty when they are absent.
  [[nodiscard]] Version cuda_version() const;
  [[nodiscard]] ProductVersions product_versions() const;

  // The name to load for each shared library whose name, without lib and version, matches.
  [[nodiscard]] Strings shared_libraries(const std::string& pattern) const;
};

Version cuda_version_in_header(std::string_view header);
Version product_version_in_header(const Component& product, std::string_view header);
// `read_header` gives the text of a header by its name, and none for one that is absent.
ProductVersions products_in_headers(
    const std::function<std::string(const std::string&)>& read_header);

// Those that were installed by other means: on PATH, in variables, and in the usual folders.
std::vector<Toolkit> system_toolkits();
bool is_our_prefix(const Path& root);

}  // namespace provision
