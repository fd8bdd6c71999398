#include "guard/environment.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "guard/command_line.hpp"

namespace provision {
namespace {

std::string path_list(const Strings& folders) { return join(folders, os::path_separator); }

// An empty entry means the current folder, so it is kept.
Strings entries_of(const std::string& list) {
  Strings entries;
  for (size_t at = 0; !list.empty() && at <= list.size();) {
    const size_t end = std::min(list.find(os::path_separator, at), list.size());
    entries.push_back(list.substr(at, end - at));
    at = end + 1;
  }
  return entries;
}

class EnvironmentPinner {
 public:
  EnvironmentPinner(const FileClassifier& classifier, const StringMap& current, BuildPhase phase)
      : classifier_(classifier), rules_(classifier.rules()), current_(current), phase_(phase) {}

  std::vector<EnvironmentEdit> edits() {
    name_the_toolkit();
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) clean_nvcc_flags(name);
    if (rules_.is_in_usr()) return edits_;
    set_up_msvc();
    order_include_folders();
    order_library_folders();
    order_programs();
    return edits_;
  }

 private:
  [[nodiscard]] std::string value_of(const std::string& name) const {
    const auto found = current_.find(name);
    return found == current_.end() ? "" : found->second;
  }
  [[nodiscard]] bool is_for_cmake() const {
    return phase_ == BuildPhase::configure || phase_ == BuildPhase::probe;
  }
  void set(const std::string& name, const std::string& value) { edits_.push_back({name, value}); }
  void prepend(const std::string& name, const Strings& folders) {
    edits_.push_back({name, path_list(folders), true});
  }

  // Removes the matching entries from a list variable, and returns them.
  template <typename Test>
  Strings take_out(const std::string& name, const Test& goes) {
    Strings kept;
    Strings taken;
    for (const std::string& entry : entries_of(value_of(name)))
      (!entry.empty() && goes(entry) ? taken : kept).push_back(entry);
    if (!taken.empty()) set(name, path_list(kept));
    return taken;
  }

  void name_the_toolkit() {
    for (const std::string& name : rules_.root_variables) set(name, rules_.root.string());
    for (const std::string& name : rules_.cleared_variables) set(name, "");
    set("CUDACXX", nvcc_.string());
    // CMake's Visual Studio generators warn about this variable, and the others get the compiler
    // from the toolchain file.
    set("CUDAHOSTCXX", os::windows ? "" : rules_.host_compiler.string());
    set("NVCC_CCBIN", rules_.nvcc_host.string());
    // These are for Kokkos's nvcc_wrapper, Cargo's cc and CuPy. NVCC may include a launcher or
    // flags.
    if (value_of("NVCC_WRAPPER_DEFAULT_COMPILER").empty())
      set("NVCC_WRAPPER_DEFAULT_COMPILER", rules_.host_compiler.string());
    if (classifier_.is_foreign_nvcc(value_of("NVCC"))) set("NVCC", nvcc_.string());
  }

  // Removes -ccbin and other toolkits' folders. nvcc would search those before its own, and that
  // -ccbin would override the build's.
  void clean_nvcc_flags(const std::string& name) {
    const Strings words = split_arguments(value_of(name));
    Strings kept;
    for (size_t at = 0; at < words.size(); ++at) {
      auto option = rules_.host_compiler.empty()
                        ? std::nullopt
                        : option_at(words, at, {"-ccbin", "--compiler-bindir"});
      if (auto headers = include_option_at(words, at);
          headers && classifier_.is_foreign_include_folder(headers->value)) {
        late_include_folders_.push_back((option = headers)->value);
      } else if (auto libraries = library_folder_option_at(words, at);
                 libraries && classifier_.is_foreign_library_folder(libraries->value)) {
        late_library_folders_.push_back((option = libraries)->value);
      }
      if (option) {
        at += option->words - 1;
      } else {
        kept.push_back(has_text(words[at], " ") ? '"' + words[at] + '"' : words[at]);
      }
    }
    const bool lacks_local_env = name == "NVCC_APPEND_FLAGS" && !rules_.msvc_environment.empty() &&
                                 !contains(kept, use_local_env_flag);
    if (lacks_local_env) kept.emplace_back(use_local_env_flag);
    if (lacks_local_env || kept.size() != words.size()) set(name, join(kept, " "));
  }

  void set_up_msvc() {
    for (const auto& [name, value] : rules_.msvc_environment) {
      if (!is_msvc_folder_list(name)) {
        set(name, value);
      } else if (name != "PATH") {
        // Remove a developer prompt's toolset, which would otherwise supply headers that an older
        // one lacks.
        take_out(name, [](const std::string& folder) {
          return has_text(lower(folder), R"(\vc\tools\msvc\)");
        });
        prepend(name, {value});
      }
    }
  }

  // CPATH acts like -I, and so is searched before the pin's -isystem. Move other toolkits' folders
  // from there to the two variables that are searched after it.
  void order_include_folders() {
    const auto is_foreign = [&](const std::string& folder) {
      return classifier_.is_foreign_include_folder(folder);
    };
    append(late_include_folders_, take_out("CPATH", is_foreign));
    for (const char* name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
      const Strings present = entries_of(value_of(name));
      const bool has_rival = !rules_.blocking_headers.empty() || !late_include_folders_.empty() ||
                             std::ranges::any_of(present, is_foreign);
      Strings folders;
      if (is_for_cmake()) {
        take_out(name, [&](const std::string& folder) {
          return folder == rules_.include || folder == rules_.blocking_headers;
        });
      } else if (phase_ == BuildPhase::commands || has_rival) {
        folders.push_back(rules_.include.string());
        if (!rules_.blocking_headers.empty()) folders.push_back(rules_.blocking_headers.string());
      }
      append(folders, late_include_folders_);
      if (!folders.empty()) prepend(name, folders);
    }
  }

  void order_library_folders() {
    if (os::windows) return;
    Strings folders{rules_.libraries.string(), (rules_.libraries / "stubs").string()};
    if (is_for_cmake()) {
      take_out("LIBRARY_PATH", [&](const std::string& folder) {
        return contains(folders, folder) ||
               (phase_ == BuildPhase::probe && classifier_.is_foreign_library_folder(folder));
      });
    }
    // If CMake saw these folders in LIBRARY_PATH, it would add no run path for them. The guard adds
    // them to each link instead.
    if (is_for_cmake() || (phase_ == BuildPhase::commands && !rules_.gcc_hooks.empty()))
      folders.clear();
    append(folders, late_library_folders_);
    if (!folders.empty()) prepend("LIBRARY_PATH", folders);
    if (phase_ == BuildPhase::step) return;
    prepend("PKG_CONFIG_PATH", {(rules_.libraries / "pkgconfig").string()});
    Strings loaded{rules_.runtime.string()};
    if (!rules_.compat.empty()) loaded.push_back(rules_.compat.string());
    if (!rules_.is_cross) prepend("LD_LIBRARY_PATH", loaded);
  }

  void order_programs() {
    Strings folders{nvcc_.parent_path().string()};
    if (is_for_cmake()) prepend("CMAKE_PREFIX_PATH", {rules_.root.string()});
    if (phase_ == BuildPhase::commands && !rules_.gcc_hooks.empty()) {
      set(guard_variable, guard_program(rules_.folder).string());
      prepend("COMPILER_PATH", {rules_.gcc_hooks.string()});
      if (!rules_.clang_shims.empty()) folders.push_back(rules_.clang_shims.string());
    } else {
      // Remove the hooks, so that programs started by a guarded step are not guarded again.
      for (const char* name : {"PATH", "COMPILER_PATH"}) take_out(name, is_hook_folder);
      // nvcc has put our wrapper scripts first on PATH. The real compiler may itself look for a
      // gcc, and must not find them.
      take_out("PATH", [](const std::string& folder) { return folder.ends_with("/bin/../host"); });
      set(guard_variable, "");
    }
    if (rules_.msvc_environment.contains("PATH"))
      folders.push_back(rules_.msvc_environment.at("PATH"));
    prepend("PATH", folders);
  }

  const FileClassifier& classifier_;
  const PinRules& rules_;
  const StringMap& current_;
  BuildPhase phase_;
  const Path nvcc_ = os::ascii_path(rules_.nvcc);
  std::vector<EnvironmentEdit> edits_;
  Strings late_include_folders_;  // other toolkits' folders, which go after the pin's
  Strings late_library_folders_;
};

}  // namespace

std::vector<EnvironmentEdit> environment_edits(const FileClassifier& classifier,
                                               const StringMap& current, BuildPhase phase) {
  return EnvironmentPinner(classifier, current, phase).edits();
}

StringMap pinned_environment(const FileClassifier& classifier, const StringMap& current,
                             BuildPhase phase) {
  const auto value_before = [&](const std::string& name) {
    return current.contains(name) ? current.at(name) : "";
  };
  StringMap changes;
  for (const EnvironmentEdit& edit : environment_edits(classifier, current, phase)) {
    std::string& value = changes.try_emplace(edit.name, value_before(edit.name)).first->second;
    Strings entries;
    for (const std::string& entry :
         entries_of(edit.value + (value.empty() ? "" : os::path_separator + value))) {
      if (entry.empty() || !contains(entries, entry)) entries.push_back(entry);
    }
    value = edit.prepends ? path_list(entries) : edit.value;
  }
  std::erase_if(changes,
                [&](const auto& change) { return change.second == value_before(change.first); });
  return changes;
}

}  // namespace provision
