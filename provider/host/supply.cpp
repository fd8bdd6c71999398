#include "host/supply.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "base/report.hpp"
#include "host/candidates.hpp"
#include "prefix/folder.hpp"
#include "prefix/profile.hpp"
#include "prefix/sonames.hpp"

namespace provision {
namespace {

constexpr const char* base_compiler_file = "base";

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
  // conda's specs file forces its own run path into every program.
  return glob_match_any({"info/*", "share/*", "usr/share/*", "*/specs", "*.py", "metadata.json",
                         "control*", "debian-binary"},
                        name);
}

// The packages' files below root/. Programs must use the system's shared C++ runtime, so links to
// a runtime lead there.
Plan plan_compiler(const std::vector<Stored>& stored, const Platform& target) {
  Plan plan;
  for (const Stored& archive : stored) {
    const Tree& tree = archive.trees.front();
    for (const Record& record : tree.inventory) {
      if (is_unneeded_in_compiler(record.name)) continue;
      const std::string path = "root/" + record.name;
      plan_file(plan, path, {record, tree.files / record.name});
      const std::string file = Path(record.name).filename().string();
      if (link_name_of(file).empty() || !has_text(record.name, "lib")) continue;
      const Path system = system_library(Path(record.target).filename().string(), target);
      if (!record.is_file() && !system.empty()) plan_link(plan, path, system.string());
    }
  }
  // Each of conda's GCCs keeps these somewhere else, if at all; its command names this folder
  // first.
  for (const char* soname : {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1"}) {
    const Path system = system_library(soname, target);
    if (!system.empty()) plan_link(plan, "runtime/" + link_name_of(soname), system.string());
  }
  // Only the links made above may lead out of the folder.
  std::erase_if(plan, [&](const auto& item) {
    const Record& record = item.second.record;
    if (record.is_file() ||
        system_library(Path(record.target).filename().string(), target) == record.target)
      return false;
    const auto below = plan.lower_bound(record.name + "/");
    return !is_inside(Path(record.name).parent_path() / record.target, "root") ||
           (below != plan.end() && below->first.starts_with(record.name + "/"));
  });
  return plan;
}

std::string path_from_bin(const std::string& path_in_folder) {
  return "\"$here\"/" + shell_quote("../" + path_in_folder);
}

std::string driver_command(const Plan& plan, bool from_conda, const Platform& target) {
  for (const auto& [path, item] : plan) {
    if (!item.record.is_file() ||
        !glob_match_any({"root/usr/bin/*g++-*", "root/bin/*-g++", "root/bin/*-c++"}, path))
      continue;
    if (from_conda) {
      // It was built to see only conda's sysroot, and knows nothing of Debian's multiarch folders.
      return fmt::format(
          "{0} --sysroot=/ -idirafter /usr/include/{1} -B{2} -B/usr/lib/{1} -B/usr/bin",
          path_from_bin(path), target.triplet, path_from_bin("runtime"));
    }
    if (target.same_machine(Platform::host())) return path_from_bin(path);
    // A cross compiler looks for the target's C library and binutils beside itself.
    return fmt::format("{0} -idirafter /usr/{1}/include -B/usr/{1}/lib -B/usr/{1}/bin",
                       path_from_bin(path), target.triplet);
  }
  throw Error(Error::Kind::lacking, "its packages hold no g++", "", "");
}

// The compiler's own search list, with the older headers put in front of the C library's.
std::string flags_for_older_headers(const HostCompiler& compiler, const std::string& headers_word,
                                    const Path& folder) {
  const Outcome outcome = run({{compiler.path.string(), "-x", "c++", "-E", "-v", "-"},
                               {{"LC_ALL", "C"}, {"CPATH", ""}, {"CPLUS_INCLUDE_PATH", ""}}});
  std::string flags = "-nostdinc";
  bool inserted = false;
  for (const std::string& line :
       split(text_after(outcome.err, "<...> search starts here:", ""), "\n")) {
    if (!is_folder(line)) break;
    const Path path = fs::canonical(line);
    if (!inserted && (is_file(path / "features.h") || is_file(path / "bits/types.h"))) {
      flags += " -idirafter " + headers_word;
      inserted = true;
    }
    flags += " -idirafter " +
             (is_inside(path, fs::weakly_canonical(folder.parent_path()))
                  ? path_from_bin(path.lexically_relative(fs::weakly_canonical(folder)).string())
                  : shell_quote(path.string()));
  }
  return flags;
}

std::string archives_id(const Archives& archives, const std::string& also) {
  Strings facts{also, Distribution::host().name()};
  for (const Archive& archive : archives) facts.push_back(archive.sha256);
  return short_id(facts);
}

// Makes the folder unless a sound one is there. `describe` gives its files and its g++ command.
void ensure_supply(const HostCompiler& compiler, const Path& base_folder,
                   const std::function<std::pair<Plan, std::string>()>& describe) {
  const Path& folder = compiler.supplied_folder;
  const FileLock lock(state_folder(folder.parent_path()) / "locks" / folder.filename(),
                      folder.string());
  if (supply_is_sound(compiler)) return;
  const auto description = describe();
  publish_folder(folder, description.first, [&](const Path& staged) {
    write_file(staged / "bin" / "g++", wrapper_script(description.second), true);
    if (!base_folder.empty())
      write_file(staged / base_compiler_file, base_folder.filename().string());
  });
}

}  // namespace

bool supply_is_sound(const HostCompiler& compiler) {
  for (Path folder = compiler.supplied_folder; !folder.empty();) {
    const Path wrapper = folder / "bin" / "g++";
    if (!is_file(wrapper) || !sound_inventory(folder)) return false;
    write_file(wrapper, read_file(wrapper), true);  // gives back a lost execute bit
    const std::string base = read_if_present(folder / base_compiler_file);
    folder = base.empty() ? Path() : folder.parent_path() / base;
  }
  return true;
}

Archives Supplier::look_up(const std::string& key, const std::function<Archives()>& ask_client) {
  const std::string fact = "supply-" + short_id({key});
  if (const auto known = facts_.get(fact)) {
    Archives archives = archives_from_json(known->at("archives"));
    if (missing_from(store_, archives).empty()) return archives;
  }
  const Server& server = sources_.server();
  Archives archives;
  try {
    if (server.is_mirror()) {
      const Json listed =
          parse_json(server.read(mirror_compilers_file, max_json_bytes), mirror_compilers_file, "");
      archives = archives_from_json(listed.value(key, Json::array()));
    }
  } catch (const Error& no_list) {
    report::detail(no_list.what());
  }
  if (archives.empty() && server.is_offline())
    throw Error(Error::Kind::unavailable, "it is not in the store", "CUDA_PROVISION_OFFLINE is set",
                "");
  if (archives.empty()) archives = ask_client();
  for (Archive& archive : archives) {
    archive.product = "host";
    archive.components = {key};
  }
  facts_.put(fact, {{"archives", to_json(archives)}});
  return archives;
}

Archives Supplier::gcc_archives(PackageSource& source, int major, const Platform& target) {
  const bool from_apt = source.name() == "apt";
  const std::string key =
      fmt::format("gcc {} on {} for {} from {}", major, Platform::host().processor,
                  target.processor, from_apt ? Distribution::host().name() : source.name());
  return look_up(key, [&] {
    if (target.same_machine(Platform::host())) return source.gcc_archives(major);
    if (!from_apt) throw Error(Error::Kind::lacking, "cross compilers come only from apt", "", "");
    return sources_.apt().cross_gcc_archives(major, target);
  });
}

HostCompiler Supplier::gcc(PackageSource& source, int major, const Platform& target) {
  const Archives archives = gcc_archives(source, major, target);
  const Path folder = prefix_folder_ / fmt::format("gcc-{}-{}", major, archives_id(archives, ""));
  const auto driver = std::find_if(archives.begin(), archives.end(), [](const Archive& a) {
    return glob_match_any({"g++*", "gxx*"}, a.name);
  });
  const Version version =
      driver == archives.end() ? Version({major}) : Version::leading(driver->version).first(2);
  HostCompiler compiler{folder / "bin" / "g++", "gcc", version, folder, archives};
  ensure_supply(compiler, {}, [&] {
    report::say(fmt::format("Supplying GCC {} from {}, as no compiler here suits this CUDA",
                            version.str(), source.name()));
    Plan plan = plan_compiler(take_in(store_, fetcher_, archives, {}), target);
    std::string command = driver_command(plan, source.name() == "conda", target);
    return std::pair(std::move(plan), std::move(command));
  });
  return compiler;
}

HostCompiler Supplier::with_older_glibc(const HostCompiler& compiler, const Version& clashing) {
  const Archives archives =
      look_up(fmt::format("glibc before {} on {}", clashing.str(), Platform::host().processor),
              [&] { return sources_.conda().sysroot_archives(clashing); });
  const bool is_supplied = !compiler.supplied_folder.empty();
  const std::string whose = is_supplied ? compiler.identity() : compiler_fingerprint(compiler.path);
  const Path folder = prefix_folder_ / fmt::format("glibc-{}-{}", archives.front().version,
                                                   archives_id(archives, whose));
  HostCompiler wrapped{folder / "bin" / "g++", compiler.family, compiler.version, folder,
                       compiler.archives};
  append(wrapped.archives, archives);
  ensure_supply(wrapped, compiler.supplied_folder, [&] {
    report::say(
        fmt::format("Supplying the headers of glibc {}, as this machine's clash with this CUDA",
                    archives.front().version));
    Plan plan;
    const std::vector<Stored> stored = take_in(store_, fetcher_, archives, {});
    const Tree& tree = stored.front().trees.front();
    for (const Record& record : tree.inventory) {
      const std::string header = text_after(record.name, "/sysroot/usr/include/", "");
      if (header.empty() || !record.is_file()) continue;
      plan_file(plan, "include/" + header, {record, tree.files / record.name});
    }
    const std::string program =
        is_supplied ? path_from_bin(compiler.path.lexically_relative(folder).string())
                    : shell_quote(compiler.path.string());
    return std::pair(
        plan, program + " " + flags_for_older_headers(compiler, path_from_bin("include"), folder));
  });
  return wrapped;
}

}  // namespace provision
