#include "flow/project.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "lock/entry.hpp"
#include "prefix/folder.hpp"
#include "store/projects.hpp"

namespace provision {
namespace {

constexpr const char* usual_prefix_folder = ".cuda";
constexpr const char* usual_lock_file = "cuda-provision.lock";

// Paths in a record are relative, so that it stays valid when the project is moved or copied.
std::string relative_path(const Path& path, const Path& base) {
  return fs::weakly_canonical(path)
      .lexically_proximate(fs::weakly_canonical(base))
      .generic_string();
}

std::string stored_lock_path(const Path& lock_file, const Path& project) {
  return is_inside(lock_file, project) ? lock_file.lexically_relative(project).generic_string()
                                       : relative_path(lock_file, project);
}

Path lock_in_record(const Json& record, const Path& project) {
  const std::string stored = text_at(record, "lock_file");
  return normal_path((stored.starts_with("..") ? fs::canonical(project) : project) / stored);
}

Path record_folder(const Path& project, const Path& prefix_folder) {
  return state_folder(prefix_folder) / "projects" /
         short_id({relative_path(project, prefix_folder)});
}

// An empty object if the file is absent or damaged.
Json read_record(const Path& file) {
  const Json record = Json::parse(read_if_present(file), nullptr, false);
  return record.is_object() ? record : Json::object();
}

Json last_record(const Path& project, const Path& prefix_folder) {
  return read_record(record_folder(project, prefix_folder) / "last");
}

Path use_file(const Project& project, const PrefixUse& use) {
  return record_folder(project.folder, project.prefix_folder) / "prefixes" /
         short_id({use.prefix, stored_lock_path(use.lock_file, project.folder)});
}

// `folder` is a project's folder, or one of its build folders.
std::optional<LastInstall> last_install_from(const Path& folder, const Store& store) {
  if (auto install = recorded_project_folders(store, folder);
      install && is_folder(install->project) &&
      !last_record(install->project, install->prefix_folder).empty())
    return install;
  const LastInstall usual{folder, folder / usual_prefix_folder};
  return last_record(usual.project, usual.prefix_folder).empty() ? std::nullopt
                                                                 : std::optional(usual);
}

// The search stops at a folder such as /tmp, where anyone could have left a lock or a toolkit.
bool is_open_to_all(const Path& folder) {
  std::error_code unknown;
  return (fs::status(folder, unknown).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

Path enclosing_project(const Path& start, const Store& store) {
  for (Path folder = start; folder == start || !is_open_to_all(folder);
       folder = folder.parent_path()) {
    if (is_file(folder / usual_lock_file)) return folder;
    if (const auto install = last_install_from(folder, store)) return install->project;
    if (!folder.has_relative_path()) break;
  }
  return start;
}

Path choose_prefix_folder(const ProjectPaths& paths, const Path& project, const Store& store) {
  if (!paths.prefix_folder.empty()) return normal_path(paths.prefix_folder);
  if (paths.lookup != ProjectPaths::Lookup::as_given) {
    if (const auto install = last_install_from(project, store);
        install && fs::equivalent(install->project, project))
      return install->prefix_folder;
    // If the project has moved, the store no longer knows it, but its own prefix folder does.
    std::vector<Path> nearby = list_folder(project);
    nearby.push_back(project);
    for (const Path& folder : nearby) {
      if (is_folder(state_folder(folder)) && !last_record(project, folder).empty()) return folder;
    }
  }
  const Path usual = project / usual_prefix_folder;
  return paths.build_folder.empty() || can_create(usual / "file")
             ? usual
             : normal_path(paths.build_folder) / usual_prefix_folder;
}

Path choose_lock_file(const ProjectPaths& paths, const Path& project, const Path& prefix_folder) {
  if (!paths.lock_file.empty()) return normal_path(paths.lock_file);
  Path usual = project / usual_lock_file;
  const Json last = last_record(project, prefix_folder);
  if (paths.lookup == ProjectPaths::Lookup::as_given || text_at(last, "lock_file").empty())
    return usual;
  // A lock in the default place is the team's, and normally wins. The remembered lock is used only
  // for a command without a version, and only if the default lock already existed when it was
  // chosen.
  if (is_file(usual) && (paths.names_version || last.value("had_usual_lock", Json()) != true))
    return usual;
  Path remembered = lock_in_record(last, project);
  return is_folder(remembered.parent_path()) ? remembered : usual;
}

bool is_a_users_folder(const Path& state) {
  const std::vector<Path> paths = list_folder(state);
  return !is_folder(state / "locks") && std::ranges::any_of(paths, [](const Path& path) {
    return !glob_match_any({".gitignore", std::string(draft_prefix) + "*", "running", "projects",
                            "facts", "compilers", "tmp", "locks"},
                           path.filename().string());
  });
}

bool holds_only_our_files(const Path& prefix_folder) {
  const std::vector<Path> paths = list_folder(prefix_folder);
  return std::ranges::all_of(paths, [&](const Path& path) {
    const std::string name = path.filename().string();
    return name.starts_with(draft_prefix) ||
           (prefix_folder.filename() == usual_prefix_folder &&
            (inventory_of(path) ||
             glob_match_any({".state", "set-aside", "current", "clangd", "cuda-*.cmake",
                             "cuda-*.ini", "local.lock", "fallback.lock"},
                            name)));
  });
}

}  // namespace

Project Project::find(const ProjectPaths& paths, const Store& store) {
  Path folder = normal_path(paths.project.empty() ? "." : paths.project);
  if (!is_folder(folder)) {
    throw Error(Error::Kind::usage, "cannot use the project " + paths.project.string(),
                "there is no such folder", "correct --project");
  }
  if (paths.lookup == ProjectPaths::Lookup::enclosing) folder = enclosing_project(folder, store);
  const Path prefix_folder = choose_prefix_folder(paths, folder, store);
  return {folder, prefix_folder, choose_lock_file(paths, folder, prefix_folder)};
}

void Project::prepare_prefix_folder() const {
  if (!can_create(prefix_folder / "file")) {
    throw Error("cannot write to " + prefix_folder.string(), "the folder is read-only",
                "name another in PREFIX (--prefix for the command)");
  }
  if (is_a_users_folder(state_folder(prefix_folder))) {
    throw Error("cannot put a toolkit in " + prefix_folder.string(),
                "it has a folder .state that is not ours",
                "name another in PREFIX (--prefix for the command)");
  }
  // Hide the whole folder from git only if it cannot hold files of the user's.
  if (!is_file(prefix_folder / ".gitignore") &&
      os::info(prefix_folder).kind != os::FileInfo::Kind::link &&
      holds_only_our_files(prefix_folder))
    write_file(prefix_folder / ".gitignore", "*\n");
  refresh_file(state_folder(prefix_folder) / ".gitignore", "*\n");
}

std::optional<LastUse> Project::last_use() const {
  const Json last = last_record(folder, prefix_folder);
  try {
    if (last.contains("request"))
      return LastUse{request_from_json(last.at("request"), text_at(last, "platform")),
                     last.value("covered", false)};
  } catch (const std::exception& problem) {
    report::detail(std::string("passing over the project's last request: ") + problem.what());
  }
  return std::nullopt;
}

void Project::record_last_use(const LastUse& use) const {
  refresh_file(record_folder(folder, prefix_folder) / "last",
               dump_json({{"request", to_json(use.request)},
                          {"platform", use.request.platform},
                          {"covered", use.is_covered},
                          {"lock_file", stored_lock_path(lock_file, folder)},
                          {"had_usual_lock", is_file(folder / usual_lock_file)}}));
}

std::vector<PrefixUse> Project::uses() const {
  std::vector<PrefixUse> all;
  for (const Path& file : list_folder(record_folder(folder, prefix_folder) / "prefixes")) {
    const Json record = read_record(file);
    if (!is_short_id(file.filename().string()) || record.empty()) continue;
    all.push_back(
        {text_at(record, "prefix"), lock_in_record(record, folder), record.contains("covered")});
  }
  return all;
}

Strings Project::prefixes_of_other_projects() const {
  const Path own = record_folder(folder, prefix_folder);
  Strings names;
  for (const Path& other : list_folder(own.parent_path())) {
    if (other == own) continue;
    for (const Path& file : list_folder(other / "prefixes"))
      names.push_back(text_at(read_record(file), "prefix"));
  }
  return names;
}

void Project::record_prefix_use(const PrefixUse& use) const {
  Json record{{"prefix", use.prefix}, {"lock_file", stored_lock_path(use.lock_file, folder)}};
  if (use.is_covered) record["covered"] = true;
  refresh_file(use_file(*this, use), dump_json(record));
}

void Project::forget_prefix_use(const PrefixUse& use) const { fs::remove(use_file(*this, use)); }

}  // namespace provision
