#include "scan/uses.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

std::string bare_library_name(const std::string& spelling) {
  std::string name = lower(spelling.substr(spelling.find_last_of(":/\\") + 1));
  if (spelling.starts_with("-l") && !has_text(spelling, ":")) return name.substr(2);
  const size_t dot = name.find('.');
  if (dot == std::string::npos) return name;
  if (!glob_match_any({".so*", ".a", ".a-*", ".lib"}, name.substr(dot))) return {};
  name.erase(dot);
  return name.starts_with("lib") ? name.substr(3) : name;
}

// Patterns in lower case, each with its component.
const std::vector<std::pair<std::string, const Component*>>& library_patterns() {
  static const auto all = [] {
    std::vector<std::pair<std::string, const Component*>> patterns;
    for (const Component& component : components()) {
      if (component.role == Component::Role::core) continue;
      Strings names = component.cmake;
      append(names, component.other_libraries);
      append(names, component.link_names);
      if (component.is_product()) names.push_back(component.name);
      if (!component.library.empty())
        append(names, {component.library, component.library + std::string(static_suffix)});
      for (const std::string& name : names) patterns.emplace_back(lower(name), &component);
    }
    return patterns;
  }();
  return all;
}

}  // namespace

void Uses::add(const std::string& component, Tristate certainty, const Path& file) {
  if (component.empty()) return;
  const auto [known, is_new] = uses_.try_emplace(component, Use{certainty, file});
  if (certainty > known->second.certainty) known->second = {certainty, file};
}

Tristate ScanSettings::lookup_finds(const std::string& component, bool is_required) const {
  const Component* known = find_component(without_static(component));
  if (is_required || contains(named, known->name)) return Tristate::yes;
  return known->is_product() && known->keyword.empty() ? Tristate::no : Tristate::maybe;
}

std::string component_of_library(const std::string& spelling) {
  const std::string name = bare_library_name(spelling);
  for (const auto& [pattern, component] : library_patterns()) {
    if (!glob_match(pattern, name)) continue;
    const bool is_static = has_text(name, static_suffix) && !component->only_static;
    return component->name + std::string(is_static ? static_suffix : "");
  }
  return {};
}

std::string component_of_header(const std::string& name) {
  if (!has_nvidia_name_prefix(name)) return {};
  const Component* owner = owner_of("include/" + name);
  return owner == nullptr ? "" : owner->name;
}

std::string component_of_package(const std::string& name) {
  const Component* component = find_component(lower(name));
  return component == nullptr || component->library.empty() ||
                 component->role == Component::Role::core
             ? ""
             : component->name;
}

std::string component_of_program(const std::string& name) {
  for (const Component& component : components()) {
    if (component.role == Component::Role::tool && contains(component.stems, name))
      return component.name;
  }
  return {};
}

bool is_compiled_source(const Path& file) {
  return contains(Strings{".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"},
                  lower(file.extension().string()));
}

std::string read_project_file(const Path& file) {
  constexpr uint64_t largest = uint64_t{16} << 20;
  std::error_code absent;
  std::string text = fs::file_size(file, absent) > largest ? "" : read_if_present(file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace provision
