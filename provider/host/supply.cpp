#include "host/supply.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "host/candidates.hpp"
#include "host/gcc_layout.hpp"
#include "host/headers_layout.hpp"
#include "prefix/folder.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

// In a folder of older headers, this file names the supplied compiler that it wraps.
constexpr const char* base_compiler_file = "base";
// Raise this when a folder's layout or script changes, so that old folders are not reused.
constexpr const char* layout_revision = "2";

std::string supply_id(const Archives& archives, const std::string& also) {
  Strings parts{layout_revision, also, Distribution::host().name()};
  for (const Archive& archive : archives) parts.push_back(archive.sha256);
  return short_id(parts);
}

std::string origin_of(const Archive& archive) {
  const auto* package = archive.from<AptPackage>();
  return name_of(archive.source()) + (package == nullptr ? "" : " (" + package->distribution + ")");
}

bool repair_supplied_folder(const Path& folder) {
  const Path wrapper = folder / "bin" / "g++";
  if (!is_file(wrapper) || !repair_without_store(folder)) return false;
  write_file(wrapper, read_file(wrapper), true);  // restores a lost execute bit
  return true;
}

// ccache identifies a compiler by its size and date. So the script's date must be the same in every
// checkout, and differ between compilers.
int64_t date_for_wrapper(const Path& folder) {
  const std::string digits = short_id({folder.filename().string()}).substr(0, 7);
  return os::sealed_time_ns + std::stoll(digits, nullptr, 16) * 1'000'000'000;
}

// Creates the folder unless an intact one exists.
void ensure_supply(const HostCompiler& compiler, const std::function<SupplyLayout()>& describe) {
  const Path& folder = compiler.supplied_folder;
  const FileLock lock(folder_lock_file(folder), folder.string());
  if (repair_supplied_folder(folder)) return;
  const SupplyLayout layout = describe();
  publish_folder(folder, layout.files, layout_rules, CheckDepth::quick, [&](const Path& staged) {
    write_file(staged / "bin" / "g++", layout.wrapper.script(), true);
    os::seal(staged / "bin" / "g++", true, date_for_wrapper(folder));
    for (const auto& [path, text] : layout.written_files) write_file(staged / path, text);
  });
}

}  // namespace

bool supplied_compiler_is_intact(const HostCompiler& compiler) {
  for (Path folder = compiler.supplied_folder; !folder.empty();) {
    const FileLock lock(folder_lock_file(folder), folder.string());
    if (!repair_supplied_folder(folder)) return false;
    const std::string base = read_if_present(folder / base_compiler_file);
    folder = base.empty() ? Path() : folder.parent_path() / base;
  }
  return true;
}

HostCompiler CompilerSupplier::gcc(const Archives& archives, const Platform& target) {
  const auto gxx = std::ranges::find_if(archives, [](const Archive& archive) {
    return glob_match_any({"g++*", "gxx*"}, archive.name);
  });
  if (gxx == archives.end()) throw Error(Error::Kind::not_found, "no package is a g++", "", "");
  const Version version = Version::leading(gxx->version).first(2);
  const Path folder =
      prefix_folder_ / fmt::format("gcc-{}-{}", version.part(0), supply_id(archives, ""));
  HostCompiler compiler{folder / "bin" / "g++", CompilerFamily::gcc, version, folder, archives};
  ensure_supply(compiler, [&] {
    report::say(fmt::format("Supplying GCC {} from {}, as no compiler here suits this CUDA",
                            version.str(), origin_of(*gxx)));
    return gcc_layout(add_to_store(store_, fetcher_, archives, {}), target);
  });
  return compiler;
}

HostCompiler CompilerSupplier::with_headers(const HostCompiler& compiler, const Archive& headers,
                                            const Platform& target) {
  const bool is_supplied = !compiler.supplied_folder.empty();
  const std::string whose = is_supplied ? compiler.identity() : compiler_fingerprint(compiler.path);
  const std::string glibc = Version::leading(headers.version).first(2).str();
  const Path folder =
      prefix_folder_ / fmt::format("glibc-{}-{}", glibc, supply_id({headers}, whose));
  HostCompiler wrapped{folder / "bin" / "g++", compiler.family, compiler.version, folder,
                       compiler.archives};
  wrapped.archives.push_back(headers);
  ensure_supply(wrapped, [&] {
    report::say(fmt::format(
        "Supplying the headers of glibc {} from {}, as this machine's clash with this CUDA", glibc,
        origin_of(headers)));
    SupplyLayout layout = headers_layout(add_to_store(store_, fetcher_, {headers}, {}).front(),
                                         compiler, folder, target);
    if (is_supplied)
      layout.written_files[base_compiler_file] = compiler.supplied_folder.filename().string();
    return layout;
  });
  return wrapped;
}

}  // namespace provision
