#pragma once

// CMake's variables and cache while we read a project. Each scope is a layer over the one around
// it, and so is each branch of an unknown condition, whose layers are merged afterwards.

#include <functional>

#include "scan/cmake_syntax.hpp"
#include "scan/cmake_values.hpp"

namespace provision {

// An argument with its references replaced.
struct CMakeWord {
  std::string text;
  bool is_quoted = false;
};

class CMakeVariables {
 public:
  enum class Place { scope, parent_scope, cache };
  using Value = std::optional<std::string>;
  using Layer = std::map<std::pair<Place, std::string>, Value>;

  // `assumed` answers for a variable that the project has not set.
  explicit CMakeVariables(std::function<Value(const std::string&)> assumed)
      : assumed_(std::move(assumed)) {}

  [[nodiscard]] Value find(const std::string& name) const;
  [[nodiscard]] Value find_in(Place place, const std::string& name) const;
  [[nodiscard]] std::string get(const std::string& name) const { return find(name).value_or(""); }
  void set(const std::string& name, Value value, Place place = Place::scope);

  // Replaces ${references} and escapes.
  [[nodiscard]] std::string expand(std::string_view text) const;
  [[nodiscard]] std::vector<CMakeWord> words_of(const CMakeCommand& command) const;

  // Returns what the work has set, and leaves the variables as they were.
  Layer try_out(const std::function<void()>& work);
  // For a function or a folder.
  void in_new_scope(const std::function<void()>& work);
  // One of these has happened.
  void merge(const std::vector<Layer>& branches);

 private:
  std::string take_expanded(std::string_view& rest, int depth) const;

  std::function<Value(const std::string&)> assumed_;
  std::vector<Layer> layers_{1};
};

}  // namespace provision
