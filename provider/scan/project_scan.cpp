#include "scan/project_scan.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "scan/cmake_reader.hpp"
#include "scan/includes.hpp"
#include "scan/meson_reader.hpp"

namespace provision {
namespace {

constexpr size_t max_scanned_files = 200'000;

// A build folder, a Python environment, a toolkit, or a hidden folder such as .git or .cuda.
bool holds_no_sources_of_the_project(const Path& folder) {
  const Strings markers{"CMakeCache.txt", "meson-private", "pyvenv.cfg", "conda-meta",
                        "include/cuda_runtime.h"};
  return folder.filename().string().starts_with('.') ||
         std::ranges::any_of(markers, [&](const std::string& sign) {
           return os::info(folder / sign).kind != os::FileInfo::Kind::missing;
         });
}

// Looks for -lcublas in a Makefile, "cublas" in a setup.py or build.rs, and the like.
void note_libraries_named_in(const Path& file, Uses& uses) {
  for (const std::string& line : split(read_project_file(file), "\n")) {
    for (const std::string& word : split(line.substr(0, line.find('#')), " \t,=()[]")) {
      if (word.starts_with("-l") || word.ends_with('"') || word.ends_with('\''))
        uses.add(component_of_library(join(split(word, "\"'"), "")), Tristate::maybe, file);
    }
  }
}

// For a project without CMake or Meson. We cannot tell what it builds, so every source counts, and
// any macro may be defined.
void read_whole_tree(const ScanSettings& settings, Uses& uses) {
  Compilation compilation{.flags_are_known = false};
  size_t count = 0;
  for (fs::recursive_directory_iterator entry(settings.project,
                                              fs::directory_options::skip_permission_denied);
       entry != fs::recursive_directory_iterator(); ++entry) {
    const Path& path = entry->path();
    if (++count > max_scanned_files) {
      throw Error("cannot work out the components of " + settings.project.string(),
                  "it has more than the limit of " + std::to_string(max_scanned_files) + " files",
                  "run the command in the project's folder, or name the components");
    }
    if (is_folder(path)) {
      if (holds_no_sources_of_the_project(path)) entry.disable_recursion_pending();
      if (path.filename() == "include") compilation.add_flag("-I.", Tristate::yes, path);
    } else if (is_compiled_source(path)) {
      compilation.sources[path] = Tristate::yes;
    } else if (glob_match_any({"*akefile", "*.mk", "setup.py", "build.rs"},
                              path.filename().string())) {
      note_libraries_named_in(path, uses);
    }
  }
  compilation.add_flag("-I.", Tristate::yes, settings.project);
  IncludeScanner(settings.for_windows, uses).scan(compilation);
}

}  // namespace

BuildSystem build_system_of(const Path& project) {
  if (is_file(project / "CMakeLists.txt")) return BuildSystem::cmake;
  return is_file(project / "meson.build") ? BuildSystem::meson : BuildSystem::other;
}

Uses scan_project(BuildSystem system, const ScanSettings& settings) {
  Uses uses;
  const auto read = system == BuildSystem::cmake   ? read_cmake_project
                    : system == BuildSystem::meson ? read_meson_project
                                                   : read_whole_tree;
  read(settings, uses);
  return uses;
}

}  // namespace provision
