#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"
#include "store/store.hpp"

namespace provision {

// Results that are costly to get and safe to lose: a compile that worked, a file's hash.
// They live in the store, or in the project when the store is read-only.
class Facts {
 public:
  Facts(Store& store, Path project_folder)
      : store_(store), project_folder_(std::move(project_folder)) {}

  [[nodiscard]] std::optional<Json> get(const std::string& key) const;
  void put(const std::string& key, const Json& value);
  // All whose keys start so.
  [[nodiscard]] std::vector<Json> all(const std::string& key_start) const;

  // For a fact that is a file of its own: where it is (empty if nowhere), and where to put it.
  [[nodiscard]] Path find_file(const std::string& name) const;
  Path new_file(const std::string& name);

 private:
  Store& store_;
  Path project_folder_;
};

}  // namespace provision
