#include "store/projects.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"

namespace provision {
namespace {

Path last_install_file(const Store& store, const Path& folder) {
  std::error_code absent;
  return store.area("last-used") / short_id({fs::canonical(folder, absent).string()});
}

std::optional<LastInstall> read_last_install(const Path& file) try {
  const Json json = Json::parse(read_if_present(file));
  return LastInstall{text_at(json, "project"), text_at(json, "prefix_folder"),
                     json.at("archives").get<Strings>()};
} catch (const Json::exception&) {
  return std::nullopt;
}

// False for a folder that we only lack the permission to see.
bool has_vanished(const Path& folder) {
  std::error_code unknown;
  return fs::status(folder, unknown).type() == fs::file_type::not_found;
}

std::vector<Path> records_in(const Path& area) {
  std::vector<Path> files = list_folder(area);
  std::erase_if(files, [](const Path& file) { return !is_short_id(file.filename().string()); });
  return files;
}

}  // namespace

void register_prefix_folder(Store& store, const Path& prefix_folder) {
  if (store.is_writable())
    write_file(store.area("projects") / short_id({prefix_folder.string()}), prefix_folder.string());
}

std::vector<Path> registered_prefix_folders(const Store& store) {
  std::vector<Path> folders;
  for (const Path& file : records_in(store.area("projects")))
    folders.emplace_back(read_if_present(file));
  return folders;
}

void record_project_folders(Store& store, const Path& folder, const LastInstall& install) {
  if (!store.is_writable()) return;
  refresh_file(last_install_file(store, folder),
               dump_json({{"project", install.project.string()},
                          {"prefix_folder", install.prefix_folder.string()},
                          {"archives", install.archives}}));
}

std::optional<LastInstall> recorded_project_folders(const Store& store, const Path& folder) {
  return read_last_install(last_install_file(store, folder));
}

std::set<std::string> archives_of_unreadable_projects(const Store& store) {
  std::set<std::string> hashes;
  for (const Path& file : records_in(store.area("last-used"))) {
    const auto install = read_last_install(file);
    if (install && !has_vanished(install->prefix_folder) &&
        list_folder(install->prefix_folder).empty())
      hashes.insert(install->archives.begin(), install->archives.end());
  }
  return hashes;
}

void forget_vanished_projects(const Store& store) {
  for (const Path& file : records_in(store.area("projects"))) {
    if (const Path folder = read_if_present(file); !folder.empty() && has_vanished(folder))
      fs::remove(file);
  }
  for (const Path& file : records_in(store.area("last-used"))) {
    if (const auto install = read_last_install(file);
        install && has_vanished(install->prefix_folder))
      fs::remove(file);
  }
}

}  // namespace provision
