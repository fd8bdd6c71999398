#include "host/candidates.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "catalog/series.hpp"
#include "guard/environment.hpp"

namespace provision {
namespace {

bool is_launcher_shim(const Path& program) {
  std::error_code gone;
  return is_hook_folder(program.parent_path().generic_string()) ||
         contains(Strings{"ccache", "sccache", "distcc", "icecc"},
                  fs::canonical(program, gone).stem().string());
}

Json ask_compiler(const Path& path) {
  if (lower(path.filename().string()) == "cl.exe") {
    const auto [version, processor] = read_msvc_banner(run({{path.string()}}).err);
    return {{"family", version.empty() ? "" : "msvc"},
            {"version", version.str()},
            {"processor", processor}};
  }
  const std::string macros =
      run({{path.string(), "-x", "c++", "-E", "-dM", "-"}, {}, {}, std::chrono::seconds(30)}).out;
  const auto macro = [&](const std::string& name) {
    return text_after(macros, "#define " + name + " ", "\n");
  };
  const bool clang = !macro("__clang__").empty();
  const Strings parts = clang ? Strings{macro("__clang_major__"), macro("__clang_minor__")}
                              : Strings{macro("__GNUC__"), macro("__GNUC_MINOR__")};
  return {{"family", parts[0].empty() ? ""
                     : clang          ? "clang"
                                      : "gcc"},
          {"version", join(parts, ".")},
          {"processor", !macro("__aarch64__").empty()     ? "aarch64"
                        : !macro("__powerpc64__").empty() ? "ppc64le"
                                                          : "x86_64"}};
}

std::string tool_prefix(const Platform& platform) {
  return platform.same_machine(Platform::host()) ? "" : platform.triplet + "-";
}

}  // namespace

Path locate_compiler(const std::string& name_or_path) {
  Path path = find_program(name_or_path);
  if (!path.empty() && is_launcher_shim(path)) {
    const std::string name = path.filename().string();
    path.clear();
    for (const std::string& folder : split(os::env("PATH"), os::path_separator)) {
      const Path other = find_program(name, folder);
      if (path.empty() && !other.empty() && !is_launcher_shim(other)) path = other;
    }
  }
  // Clang chooses its language by the name that it is called with, so follow a link only to another
  // C++ name.
  for (int hops = 0; hops < 16 && os::info(path).kind == os::FileInfo::Kind::link; ++hops) {
    const Path target =
        (fs::canonical(path.parent_path()) / fs::read_symlink(path)).lexically_normal();
    if (!has_text(target.filename().string(), "++")) break;
    path = target;
  }
  return path.empty() ? path : fs::canonical(path.parent_path()) / path.filename();
}

std::string compiler_fingerprint(const Path& path) {
  std::error_code gone;
  const os::FileInfo info = os::info(fs::canonical(path, gone));
  return short_id({path.string(), std::to_string(info.size), std::to_string(info.modified_ns)});
}

std::optional<HostCompiler> identify_compiler(const Path& path, const Platform& platform,
                                              SavedResults& saved_results) {
  if (path.empty()) return std::nullopt;
  const std::string key = "compiler-" + compiler_fingerprint(path);
  const std::optional<Json> known = saved_results.get(key);
  const Json answer = known ? *known : ask_compiler(path);
  const CompilerFamily family = compiler_family_named(text_at(answer, "family"));
  if (family == CompilerFamily::none) return std::nullopt;
  if (!known) saved_results.put(key, answer);
  if (text_at(answer, "processor") != platform.processor ||
      platform.windows() != (family == CompilerFamily::msvc))
    return std::nullopt;
  return HostCompiler{path, family, Version::leading(text_at(answer, "version"))};
}

Path default_compiler(const Platform& platform) {
  for (const std::string& name : {os::env("CXX"), std::string(os::windows ? "cl" : ""),
                                  tool_prefix(platform) + "c++", tool_prefix(platform) + "g++"}) {
    // CXX may include a launcher or flags.
    Strings words = split(name, " ");
    words.insert(words.begin(), name);
    for (const std::string& word : words) {
      if (Path path = word.empty() ? Path() : locate_compiler(word); !path.empty()) return path;
    }
  }
  return {};
}

std::vector<HostCompiler> installed_compilers(const Platform& platform, SavedResults& saved_results,
                                              const MsvcLimits& limits) {
  std::vector<Path> paths = os::windows ? visual_studio_compilers(limits) : std::vector<Path>();
  Strings folders = split(os::env("PATH"), os::path_separator);
  for (const Path& toolset : list_folder("/opt/rh"))
    folders.push_back((toolset / "root/usr/bin").string());
  Strings patterns;
  for (const char* name : {"g++", "g++-*", "clang++", "clang++-*"})
    patterns.push_back(tool_prefix(platform) + name);
  for (const std::string& folder : folders) {
    for (const Path& file : list_folder(folder)) {
      if (glob_match_any(patterns, file.filename().string()))
        paths.push_back(locate_compiler(file.string()));
    }
  }
  std::vector<HostCompiler> compilers;
  std::vector<Path> seen;
  for (const Path& path : paths) {
    if (contains(seen, path)) continue;
    seen.push_back(path);
    if (auto compiler = identify_compiler(path, platform, saved_results))
      compilers.push_back(*compiler);
  }
  return compilers;
}

bool is_listed_for(const HostCompiler& compiler, const Version& cuda) {
  const auto [lowest, highest] = series_of(cuda).compilers.at(compiler.family);
  // nvcc checks _MSC_VER. Visual Studio 2022 spans 1930 to 1944, and toolkits accept different
  // parts of that range.
  const int number = compiler.family == CompilerFamily::msvc
                         ? compiler.version.part(0) * 100 + compiler.version.part(1)
                         : compiler.version.part(0);
  return number >= lowest && (number <= highest || !is_known_series(cuda));
}

void order_candidates(std::vector<HostCompiler>& compilers, const HostCompiler* projects_own,
                      const Version& cuda) {
  const auto merit = [&](const HostCompiler& compiler) {
    const bool is_own = projects_own != nullptr && compiler.path == projects_own->path;
    const bool same_family =
        compiler.family == (projects_own != nullptr ? projects_own->family : CompilerFamily::gcc);
    return std::tuple(is_own, is_listed_for(compiler, cuda), same_family);
  };
  std::ranges::stable_sort(compilers, [&](const HostCompiler& a, const HostCompiler& b) {
    return merit(a) != merit(b) ? merit(a) > merit(b) : a.version > b.version;
  });
}

}  // namespace provision
