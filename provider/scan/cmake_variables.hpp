// CMake's variables and cache during a scan. Each scope is a layer on top of the enclosing one.
// Each branch of an unknown condition is a layer too, and those are merged afterwards.

#pragma once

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
  enum class Storage { scope, parent_scope, cache };
  using Value = std::optional<std::string>;
  using Layer = std::map<std::pair<Storage, std::string>, Value>;

  // `assumed` gives the value of a variable that the project has not set.
  explicit CMakeVariables(std::function<Value(const std::string&)> assumed)
      : assumed_(std::move(assumed)) {}

  [[nodiscard]] Value find(const std::string& name) const;
  [[nodiscard]] Value find_in(Storage storage, const std::string& name) const;
  [[nodiscard]] std::string get(const std::string& name) const { return find(name).value_or(""); }
  void set(const std::string& name, Value value, Storage storage = Storage::scope);

  // Replaces ${references} and escapes.
  [[nodiscard]] std::string expand(std::string_view text) const;
  [[nodiscard]] std::vector<CMakeWord> words_of(const CMakeCommand& command) const;

  // Runs `work` in a new layer, and returns that layer without applying it.
  Layer try_out(const std::function<void()>& work);
  // Runs `work` in the scope of a function or a subdirectory.
  void in_new_scope(const std::function<void()>& work);
  // Applies the layers of several branches, exactly one of which was taken.
  void merge(const std::vector<Layer>& branches);

 private:
  std::string take_expanded(std::string_view& rest, int depth) const;

  std::function<Value(const std::string&)> assumed_;
  std::vector<Layer> layers_{1};
};

}  // namespace provision
