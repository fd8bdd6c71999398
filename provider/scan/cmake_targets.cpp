#include "scan/cmake_targets.hpp"

#include <utility>

#include "scan/cmake_assignments.hpp"
#include "scan/globs.hpp"

namespace provision {
namespace {

// The files that a path may mean when part of it is unknown.
Strings sources_that_may_be(const std::string& path, const Path& folder) {
  const Path pattern = replace_all(path, unknown_text, "*");
  const bool knows_folder = is_known_value(Path(path).parent_path().string());
  // With neither the folder nor the name known, it could be any file, and is most likely generated.
  if (!knows_folder && pattern.stem() == "*") return {};
  return files_matching(folder / (knows_folder ? pattern : pattern.filename()), !knows_folder,
                        folder);
}

}  // namespace

CMakeTargets::Items CMakeTargets::items_of(Kind kind, const std::string& list,
                                           const CallSite& site) const {
  Items items;
  std::string evaluated = without_generator_expressions(list, for_windows_);
  for (const char* gap : {"-D ", "-D;"}) evaluated = replace_all(evaluated, gap, "-D");
  for (const std::string& element :
       split(replace_all(evaluated, "SHELL:", ""), kind == Kind::flag ? "; " : ";")) {
    std::string text = without_maybe_mark(element);
    if (has_text(text, unknown_text) && kind == Kind::source && is_compiled_source(text)) {
      for (const std::string& file : sources_that_may_be(text, site.source_folder))
        items.push_back({kind, file, Tristate::maybe, site.file, site.source_folder});
    }
    if (has_text(text, unknown_text) && kind != Kind::definition && kind != Kind::library) continue;
    if (kind == Kind::definition && !text.starts_with("-D")) text.insert(0, "-D");
    if (kind == Kind::include_folder) text.insert(0, "-I");
    items.push_back({text.starts_with("-l") ? Kind::library : kind, text,
                     both(site.is_reached, certainty_of(element)), site.file, site.source_folder});
  }
  return items;
}

CMakeTargets::Target& CMakeTargets::add_target(const std::string& name, bool is_built,
                                               const CallSite& site) {
  Target& target = targets_[without_maybe_mark(name)];
  target.exists = either(target.exists, site.is_reached);
  target.is_built |= is_built;
  if (target.folder_items == nullptr) target.folder_items = folder_;
  return target;
}

// The list may have PUBLIC, PRIVATE and INTERFACE in it.
void CMakeTargets::add_to_target(const std::string& name, Kind kind, const std::string& list,
                                 const CallSite& site) {
  // A target that we have not seen being created may or may not be the project's.
  Target& target = targets_.contains(without_maybe_mark(name))
                       ? targets_.at(without_maybe_mark(name))
                       : add_target(name, true, {site.file, site.source_folder, Tristate::maybe});
  std::string visibility = "PUBLIC";
  for (const Item& item : items_of(kind, list, site)) {
    const std::string word =
        item.text.substr(kind == Kind::definition || kind == Kind::include_folder ? 2 : 0);
    if (contains(Strings{"PUBLIC", "PRIVATE", "INTERFACE"}, word)) {
      visibility = word;
      continue;
    }
    if (visibility != "INTERFACE") target.own.push_back(item);
    if (visibility != "PRIVATE") target.passed_on.push_back(item);
  }
}

void CMakeTargets::set_property(const std::string& target, const std::string& property,
                                const std::string& value, const CallSite& site) {
  static const std::map<std::string, Kind> kinds{
      {"*LINK_LIBRARIES", Kind::library}, {"IMPORTED_LOCATION*", Kind::library},
      {"*LINK_FLAGS", Kind::flag},        {"*SOURCES", Kind::source},
      {"*COMPILE_OPTIONS", Kind::flag},   {"*COMPILE_DEFINITIONS", Kind::definition},
      {"*COMPILE_FLAGS", Kind::flag},     {"*INCLUDE_DIRECTORIES", Kind::include_folder}};
  if (property == "LANGUAGE" && value == "CUDA")
    add_folder_flags(with_maybe_marks("-D__CUDACC__;-D__NVCC__", Tristate::maybe), site);
  const bool is_passed_on = glob_match_any({"INTERFACE_*", "IMPORTED_*"}, property);
  for (const auto& [pattern, kind] : kinds) {
    if (!glob_match(pattern, property)) continue;
    if (target.empty()) return append(*folder_, items_of(kind, value, site));
    add_to_target(target, kind, (is_passed_on ? "INTERFACE;" : "PRIVATE;") + value, site);
  }
}

// A source file's property is applied to its whole folder.
void CMakeTargets::set_properties(const std::string& command, const Strings& arguments,
                                  const CallSite& site) {
  const bool has_pairs = command != "set_property";
  const auto keyword =
      std::find(arguments.begin(), arguments.end(), has_pairs ? "PROPERTIES" : "PROPERTY");
  const auto first = static_cast<size_t>(keyword - arguments.begin()) + 1;
  Strings names{""};
  if (command == "set_target_properties" || arguments.front() == "TARGET") {
    names = {arguments.begin(), keyword};
    std::erase_if(names,
                  [](const auto& word) { return word == "TARGET" || word.starts_with("APPEND"); });
  }
  for (size_t at = first; at + 1 < arguments.size(); at += has_pairs ? 2 : arguments.size()) {
    for (const std::string& name : names)
      set_property(name, arguments[at],
                   has_pairs ? arguments[at + 1] : list_from(arguments, at + 1), site);
  }
}

bool CMakeTargets::run(const std::string& name, const Strings& arguments, const CallSite& site) {
  static const std::map<std::string, Kind> kinds{{"sources", Kind::source},
                                                 {"link_libraries", Kind::library},
                                                 {"compile_definitions", Kind::definition},
                                                 {"include_directories", Kind::include_folder},
                                                 {"definitions", Kind::flag},
                                                 {"compile_options", Kind::flag},
                                                 {"precompile_headers", Kind::header},
                                                 {"link_options", Kind::flag}};
  const bool has_prefix = glob_match_any({"target_*", "add_*", "cuda_*"}, name);
  const auto kind = kinds.find(has_prefix ? text_after(name, "_", "") : name);
  const std::string& target = arguments.front();
  if (name == "add_library" || name == "add_executable") {
    const bool is_alias = contains(arguments, "ALIAS");
    const bool is_built =
        !is_alias && !contains(arguments, "IMPORTED") && !contains(arguments, "INTERFACE");
    add_target(target, is_built, site);
    if (is_alias) add_to_target(target, Kind::library, "INTERFACE;" + arguments.back(), site);
    if (is_built) add_to_target(target, Kind::source, "PRIVATE;" + list_from(arguments, 1), site);
  } else if (glob_match("cuda_add_*_to_target", name)) {
    add_to_target(target, Kind::library, text_after(name, "cuda_add_", "_"), site);
  } else if (contains(
                 Strings{"set_property", "set_target_properties", "set_source_files_properties"},
                 name)) {
    set_properties(name, arguments, site);
  } else if (kind == kinds.end()) {
    return false;
  } else if (name.starts_with("target_")) {
    add_to_target(target, kind->second, list_from(arguments, 1), site);
    if (contains(arguments, "FILE_SET"))
      add_to_target(target, Kind::include_folder, ".;" + argument_after(arguments, "BASE_DIRS"),
                    site);
  } else {
    append(*folder_, items_of(kind->second, list_from(arguments, 0), site));
  }
  return true;
}

void CMakeTargets::run_unknown(const std::string& name, const Strings& arguments,
                               const CallSite& site) {
  if (name.starts_with("cpm")) note_unread_dependency();
  // Other commands name sources too, to format, document or install them.
  const bool compiles =
      name.starts_with("add_custom_")
          ? std::ranges::any_of(arguments, [](const auto& word) { return word.ends_with("nvcc"); })
          : glob_match_any({"*library*", "*executable*", "*module*", "*extension*", "*plugin*",
                            "*_gtest*", "cuda_*"},
                           name);
  if (!compiles) return;
  Items items;
  for (Item& item : items_of(Kind::source, list_from(arguments, 0), site)) {
    if (has_text(item.text, "::") && !component_of_library(item.text).empty())
      item.kind = Kind::library;
    if (item.text.starts_with("-D") || item.text.starts_with("-I")) item.kind = Kind::flag;
    if (item.kind != Kind::source || is_compiled_source(item.text)) items.push_back(item);
  }
  if (!items.empty()) append(add_target(arguments.front(), true, site).own, items);
}

void CMakeTargets::in_new_folder(const std::function<void()>& work) {
  Items* const outer = std::exchange(folder_, &folders_.emplace_back(*folder_));
  work();
  folder_ = outer;
}

void CMakeTargets::add_folder_flags(const std::string& flags, const CallSite& site) {
  append(*folder_, items_of(Kind::flag, flags, site));
}

Tristate CMakeTargets::has(const std::string& name) const {
  if (const auto found = targets_.find(name); found != targets_.end()) return found->second.exists;
  // A package that we have not read may have created it.
  return has_text(name, "::") || has_unread_dependency_ ? Tristate::maybe : Tristate::no;
}

void CMakeTargets::gather(const Items& items, Tristate certainty,
                          std::map<std::string, Tristate>& visited, Compilation& compilation,
                          Uses& uses, int depth) const {
  for (const Item& item : items) {
    const Tristate counts = both(certainty, item.certainty);
    if (item.kind == Kind::header)
      uses.add(component_of_header(text_after(item.text, "<", ">")), counts, item.file);
    if (item.kind == Kind::source || item.kind == Kind::header) {
      if (item.kind == Kind::source && !is_compiled_source(item.text)) continue;
      Tristate& known = compilation.sources[item.source_folder / item.text];
      known = either(known, counts);
      continue;
    }
    if (item.kind != Kind::library) {
      compilation.add_flag(item.text, counts, item.source_folder);
      continue;
    }
    const auto linked = targets_.find(item.text);
    // A project's own target may have the same name as one of NVIDIA's libraries.
    if (linked == targets_.end() || has_text(item.text, "::"))
      uses.add(component_of_library(item.text), counts, item.file);
    if (linked == targets_.end() || counts <= visited[item.text] || depth == max_scan_depth)
      continue;
    visited[item.text] = counts;
    gather(linked->second.passed_on, counts, visited, compilation, uses, depth + 1);
  }
}

void CMakeTargets::report(IncludeScanner& includes, Uses& uses) const {
  // Targets with the same flags read the same headers, so their sources are scanned together.
  std::map<std::pair<std::vector<Path>, std::map<std::string, Macro>>, Compilation> by_flags;
  for (const auto& [name, target] : targets_) {
    if (!target.is_built) continue;
    Compilation compilation;
    std::map<std::string, Tristate> visited;
    for (const Items* items : {target.folder_items, &target.own})
      gather(*items, target.exists, visited, compilation, uses, 0);
    const auto [same, is_new] =
        by_flags.try_emplace({compilation.include_folders, compilation.macros}, compilation);
    for (const auto& [source, certainty] : compilation.sources)
      same->second.sources[source] = either(same->second.sources[source], certainty);
  }
  for (const auto& entry : by_flags) includes.scan(entry.second);
}

}  // namespace provision
