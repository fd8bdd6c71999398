#include "host/gcc_layout.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "prefix/sonames.hpp"

namespace provision {
namespace {

Path system_library(const std::string& soname, const Platform& target) {
  const bool cross = !target.same_machine(Platform::host());
  for (const std::string& folder :
       cross ? Strings{"/usr/" + target.triplet + "/lib"}
             : Strings{"/usr/lib/" + target.triplet, "/lib/" + target.triplet, "/usr/lib64",
                       "/usr/lib"}) {
    if (is_file(Path(folder) / soname)) return Path(folder) / soname;
  }
  return {};
}

bool is_unneeded_in_compiler(const std::string& name) {
  // conda's specs file would force conda's run path into every program.
  return glob_match_any({"info/*", "share/*", "usr/share/*", "*/specs", "*.py", "metadata.json",
                         "control*", "debian-binary"},
                        name);
}

// Whether this is a library that GCC's own programs load and that the machine lacks. For a library,
// `target` is its soname.
bool is_missing_support_library(const FileRecord& record) {
  return record.is_file() &&
         glob_match_any({"libisl.so.*", "libmpc.so.*", "libmpfr.so.*"}, record.target) &&
         system_library(record.target, Platform::host()).empty();
}

// Plans the packages' files below root/. Programs must use the system's shared C++ runtime, so
// links to the runtime point there.
Plan plan_compiler(const std::vector<StoredArchive>& stored, const Platform& target) {
  Plan plan;
  for (const StoredArchive& archive : stored) {
    const Tree& tree = archive.trees.front();
    for (const FileRecord& record : tree.inventory) {
      if (is_unneeded_in_compiler(record.name)) continue;
      const std::string path = "root/" + record.name;
      plan_file(plan, path, {record, tree.files / record.name});
      if (is_missing_support_library(record))
        plan_link(plan, "support/" + record.target, "../" + path);
      const std::string file = Path(record.name).filename().string();
      if (link_name_of(file).empty() || !has_text(record.name, "lib")) continue;
      const Path system = system_library(Path(record.target).filename().string(), target);
      if (!record.is_file() && !system.empty()) plan_link(plan, path, system.string());
    }
  }
  // conda's GCC versions keep these links in different places, or lack them. The wrapper script
  // searches this folder first.
  for (const char* soname : {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1"}) {
    const Path system = system_library(soname, target);
    if (!system.empty()) plan_link(plan, "runtime/" + link_name_of(soname), system.string());
  }
  // Drop every other link that leads out of the folder.
  std::erase_if(plan, [&](const auto& item) {
    const FileRecord& record = item.second.record;
    if (record.is_file() ||
        system_library(Path(record.target).filename().string(), target) == record.target)
      return false;
    const auto below = plan.lower_bound(record.name + "/");
    return !is_inside(Path(record.name).parent_path() / record.target, "root") ||
           (below != plan.end() && below->first.starts_with(record.name + "/"));
  });
  return plan;
}

std::string compiler_program(const Plan& plan) {
  for (const auto& [path, item] : plan) {
    if (item.record.is_file() &&
        glob_match_any({"root/usr/bin/*g++-*", "root/bin/*-g++", "root/bin/*-c++"}, path))
      return path;
  }
  throw Error(Error::Kind::not_found, "its packages hold no g++", "", "");
}

}  // namespace

SupplyLayout gcc_layout(const std::vector<StoredArchive>& packages, const Platform& target) {
  Plan plan = plan_compiler(packages, target);
  WrapperScript wrapper{.command = WrapperScript::word_for(compiler_program(plan))};
  if (packages.front().archive.source() == SourceKind::conda) {
    // conda's GCC was built to see only conda's sysroot. It knows neither Debian's multiarch
    // folders nor the lib64 of Fedora and SUSE.
    wrapper.command += fmt::format(" --sysroot=/ -B{} -B/usr/lib/{} -B/usr/lib64 -B/usr/bin",
                                   WrapperScript::word_for("runtime"), target.triplet);
    wrapper.last_flags = "-idirafter /usr/include/" + target.triplet;
  } else if (!target.same_machine(Platform::host())) {
    // A cross compiler looks for the target's C library and binutils beside itself.
    wrapper.command += fmt::format(" -B/usr/{0}/lib -B/usr/{0}/bin", target.triplet);
    wrapper.last_flags = fmt::format("-idirafter /usr/{}/include", target.triplet);
  }
  if (std::ranges::any_of(plan,
                          [](const auto& item) { return item.first.starts_with("support/"); }))
    wrapper.library_folder = WrapperScript::word_for("support");
  return {std::move(plan), wrapper};
}

bool has_system_files_for(const Platform& target) {
  const Path root = Path("/usr") / target.triplet;
  return target.same_machine(Platform::host()) ||
         (is_file(root / "include" / "stdio.h") && is_file(root / "bin" / "as"));
}

int newest_gcc_of_system_runtime(const Platform& target) {
  // Each GCC major, with the N of its libstdc++.so.6.0.N.
  const std::map<int, int> runtime_of_gcc{{4, 19},  {5, 21},  {6, 22},  {7, 24},
                                          {8, 25},  {9, 26},  {10, 28}, {11, 29},
                                          {12, 30}, {13, 31}, {14, 33}, {15, 34}};
  std::error_code absent;
  const Path library = fs::canonical(system_library("libstdc++.so.6", target), absent);
  const int runtime = version_in_name(library.filename().string()).part(2);
  if (runtime > runtime_of_gcc.rbegin()->second) return 0;
  int newest = 0;
  for (const auto& [gcc, needed] : runtime_of_gcc) {
    if (needed <= runtime) newest = gcc;
  }
  return newest;
}

}  // namespace provision
