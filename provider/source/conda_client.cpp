#include "source/conda_client.hpp"

#include <fmt/format.h>

#include <tuple>

#include "base/downloads.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/report.hpp"
#include "base/ticker.hpp"

namespace provision {
namespace {

Error conda_unavailable(const std::string& why, const std::string& hint) {
  return {Error::Kind::unavailable, "cannot use the source conda", why, hint};
}

// The clients register every environment in ~/.conda. So they get a private home folder, which only
// links to the user's settings and credentials.
void link_conda_settings(const Path& home) {
  const Path real_home = os::env("HOME");
  if (os::windows || real_home.empty()) return;
  for (const char* name : {".condarc", ".mambarc", ".netrc", ".config", ".conda/.condarc",
                           ".conda/condarc", ".conda/condarc.d", ".mamba/auth", ".continuum",
                           "micromamba/.condarc", "micromamba/.mambarc"}) {
    if (os::info(real_home / name).kind == os::FileInfo::Kind::missing) continue;
    fs::create_directories((home / name).parent_path());
    fs::create_symlink(real_home / name, home / name);
  }
}

// mamba answers {"result": {"pkgs": [...]}}, and conda {"name": [...], ...}.
std::vector<CondaPackage> read_search_answer(const Json& answer) {
  std::vector<CondaPackage> packages;
  for (const Json& records : answer.contains("result") ? answer.at("result") : answer) {
    if (!records.is_array()) continue;
    for (const Json& record : records) {
      const auto version = Version::parse(text_at(record, "version"));
      const std::string file = text_at(record, "fn");
      if (!version || !is_sha256(text_at(record, "sha256")) || !is_safe_relative(file)) continue;
      const std::string build = text_at(record, "build");
      packages.push_back({{.origin = CondaBuild{text_at(record, "subdir"), build},
                           .name = text_at(record, "name"),
                           .version = text_at(record, "version"),
                           .file = file,
                           .sha256 = text_at(record, "sha256"),
                           .size = record.value("size", uint64_t{0})},
                          *version,
                          build,
                          record.value("build_number", int64_t{0}),
                          record.value("depends", Strings())});
    }
  }
  std::ranges::sort(packages, [](const CondaPackage& a, const CondaPackage& b) {
    if (a.version != b.version) return a.version > b.version;
    return std::tie(b.build_number, a.archive.file) < std::tie(a.build_number, b.archive.file);
  });
  return packages;
}

// A client may add a suffix to the file's name while it is downloading.
uint64_t bytes_of_download(const Path& package_cache, const std::string& file) {
  uint64_t bytes = 0;
  std::error_code changed_meanwhile;
  for (fs::recursive_directory_iterator entry(package_cache, changed_meanwhile);
       entry != fs::recursive_directory_iterator(); entry.increment(changed_meanwhile)) {
    if (entry->path().filename().string().starts_with(file)) bytes += os::info(entry->path()).size;
  }
  return bytes;
}

}  // namespace

Path installed_conda_client() {
  for (const std::string& name :
       Strings{"micromamba", "mamba", "conda", os::env("MAMBA_EXE"), os::env("CONDA_EXE")}) {
    if (Path program = find_program(name); !program.empty()) return program;
  }
  return {};
}

std::string CondaPackage::constraint_on(const std::string& name) const {
  for (const std::string& dependency : depends) {
    if (dependency == name) return "*";
    if (dependency.starts_with(name + " ")) return dependency.substr(name.size() + 1);
  }
  return {};
}

const Path& CondaClient::program() {
  if (out_of_reach_) throw Error(*out_of_reach_);
  if (program_.empty()) program_ = installed_conda_client();
  try {
    if (program_.empty()) program_ = fetch_client_();
  } catch (const Error& problem) {
    if (!problem.allows_next_source()) throw;
    out_of_reach_ =
        conda_unavailable("no conda client is on PATH; " + problem.with_cause(), problem.hint);
    throw Error(*out_of_reach_);
  }
  return program_;
}

Command CondaClient::command(Strings arguments, const std::string& subdir) {
  arguments.insert(arguments.begin(), program().string());
  append(arguments, {"--override-channels", "-c", "conda-forge"});
  if (home_.empty()) {
    home_ = make_folder_();
    link_conda_settings(home_);
  }
  return {arguments,
          {{"HOME", home_.string()},
           {"XDG_CACHE_HOME", (home_ / ".cache").string()},
           {"CONDA_PKGS_DIRS", (home_ / "pkgs").string()},
           // The solver runs even with --no-deps. It must not reject packages for this machine's
           // glibc.
           {"CONDA_OVERRIDE_GLIBC", "2.99"},
           {"CONDA_SUBDIR", subdir == "noarch" ? "" : subdir}}};
}

const std::vector<CondaPackage>& CondaClient::search(const std::string& pattern,
                                                     const Platform& platform) {
  const std::string key = platform.conda_subdir + "/" + pattern;
  if (!searches_.contains(key)) {
    const Command search = command({"search", "--json", pattern}, platform.conda_subdir);
    const report::Task task("Asking conda for " + pattern);
    const ProcessResult outcome = run(search);
    const Json answer = Json::parse(outcome.out, nullptr, false);
    const bool found_nothing = text_at(answer, "exception_name").starts_with("PackagesNotFound");
    if (!found_nothing && (!outcome.ok() || !answer.is_object())) {
      out_of_reach_ = conda_unavailable("its search failed: " + outcome.error_text(),
                                        "check that the client reaches conda-forge");
      throw Error(*out_of_reach_);
    }
    searches_[key] = read_search_answer(answer);
  }
  return searches_[key];
}

std::vector<CondaPackage> CondaClient::builds(const std::string& name, const Platform& platform) {
  if (platform.conda_subdir.empty()) return {};
  const std::lock_guard held(busy_);
  // A search takes seconds however little it finds, so search for a whole family of names at once.
  const size_t family_end = name.starts_with("cuda-")                                ? 5
                            : name.starts_with("libcu") || name.starts_with("libnv") ? 5
                                                                                     : name.size();
  std::vector<CondaPackage> found = search(name.substr(0, family_end) + "*", platform);
  std::erase_if(found, [&](const CondaPackage& package) { return package.archive.name != name; });
  return found;
}

void CondaClient::download(const Archives& archives, const Path& folder) {
  const std::lock_guard held(busy_);
  Strings words{"create",    "--yes",    "--download-only",
                "--no-deps", "--prefix", (folder / "unused").string()};
  std::string platform = "noarch";
  for (const Archive& archive : archives) {
    const auto& [subdir, build] = std::get<CondaBuild>(archive.origin);
    // No "conda-forge::" in front, which would make micromamba read its index a second time.
    words.push_back(fmt::format("{}=={}={}", archive.name, archive.version, build));
    if (subdir != "noarch") platform = subdir;
  }
  const Command create = command(words, platform);
  std::optional<Ticker> watch(std::in_place, std::chrono::milliseconds(500), [&] {
    for (const Archive& archive : archives)
      report::note_download_progress(archive.sha256,
                                     bytes_of_download(home_ / "pkgs", archive.file));
  });
  const ProcessResult outcome = run(create);
  watch.reset();
  const std::vector<Path> cached = list_tree(home_ / "pkgs");
  for (const Archive& archive : archives) {
    const auto file = std::ranges::find_if(
        cached, [&](const Path& path) { return path.filename() == archive.file; });
    if (!outcome.ok() || file == cached.end()) {
      throw conda_unavailable(
          "it could not download " + archive.file + ": " + outcome.error_text(),
          "check that the client reaches conda-forge, or run `cuda-provision lock --update`");
    }
    os::rename(*file, folder / archive.sha256);
    // The client also unpacks it, in a folder named like the package.
    remove_tree(file->parent_path() /
                replace_all(replace_all(archive.file, ".conda", ""), ".tar.bz2", ""));
  }
}

}  // namespace provision
