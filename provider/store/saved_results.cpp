#include "store/saved_results.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

std::optional<Json> read_result(const Path& file) {
  Json value = Json::parse(read_if_present(file), nullptr, false);
  return value.is_object() ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace

Path SavedResults::find_file(const std::string& name) const {
  for (const Path& folder : {project_folder_, store_.area("facts")}) {
    if (is_file(folder / name)) return folder / name;
  }
  return {};
}

Path SavedResults::new_file(const std::string& name) {
  return (store_.is_writable() ? store_.area("facts") : project_folder_) / name;
}

std::optional<Json> SavedResults::get(const std::string& key) const {
  return read_result(find_file(key + ".json"));
}

void SavedResults::put(const std::string& key, const Json& value) {
  refresh_file(new_file(key + ".json"), dump_json(value));
}

std::vector<Json> SavedResults::all(const std::string& key_start) const {
  std::vector<Json> values;
  for (const Path& file : list_folder(store_.area("facts"))) {
    if (!glob_match(key_start + "*.json", file.filename().string())) continue;
    if (auto value = read_result(file)) values.push_back(std::move(*value));
  }
  return values;
}

}  // namespace provision
