// Saves results that are slow to compute and safe to lose, such as a successful trial compile or a
// file's hash.

#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"
#include "store/store.hpp"

namespace provision {

// They are kept in the store's facts/ folder, or in the project when the store is read-only.
class SavedResults {
 public:
  SavedResults(Store& store, Path project_folder)
      : store_(store), project_folder_(std::move(project_folder)) {}

  [[nodiscard]] std::optional<Json> get(const std::string& key) const;
  void put(const std::string& key, const Json& value);
  // All results whose keys have that prefix.
  [[nodiscard]] std::vector<Json> all(const std::string& key_start) const;

  // For a result that is a file, such as a compiled program: where it is (empty if there is none),
  // and where to write it.
  [[nodiscard]] Path find_file(const std::string& name) const;
  Path new_file(const std::string& name);

 private:
  Store& store_;
  Path project_folder_;
};

}  // namespace provision
