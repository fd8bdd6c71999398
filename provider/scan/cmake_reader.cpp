#include "scan/cmake_reader.hpp"

#include <set>
#include <span>
#include <utility>

#include "base/files.hpp"
#include "scan/cmake_assignments.hpp"
#include "scan/cmake_conditions.hpp"
#include "scan/cmake_lookups.hpp"
#include "scan/cmake_targets.hpp"
#include "scan/cmake_templates.hpp"

namespace provision {
namespace {

// Bounds a loop or recursion whose end we cannot determine.
constexpr size_t max_cmake_commands = 2'000'000;

class CMakeReader {
 public:
  CMakeReader(const ScanSettings& settings, Uses& uses)
      : settings_(settings),
        uses_(uses),
        includes_(settings.for_windows, uses),
        lookups_(settings, uses),
        variables_([this](const std::string& name) { return lookups_.assumed(name); }),
        targets_(settings.for_windows) {}

  void read_project() {
    for (const auto& [name, value] : settings_.options)
      variables_.set(name, value, CMakeVariables::Storage::cache);
    const Path build =
        settings_.build_folder.empty() ? settings_.project / "build" : settings_.build_folder;
    variables_.set("CMAKE_SOURCE_DIR", settings_.project.generic_string());
    variables_.set("CMAKE_BINARY_DIR", build.generic_string());
    read_folder(settings_.project, build);
    // The cuda_provision() call may be in a folder that the scan did not reach.
    const std::string caller = variables_.get("CMAKE_CURRENT_SOURCE_DIR");
    if (is_folder(caller) && !files_.contains(normal_path(caller) / "CMakeLists.txt"))
      read_folder(caller, build / "caller");
    targets_.report(includes_, uses_);
  }

 private:
  // How a block ends. All but at_end also leave the enclosing blocks.
  enum class Exit { at_end, from_iteration, from_loop, from_function, with_error };
  using Block = std::span<const CMakeCommand>;

  [[nodiscard]] CMakeTargets::CallSite place() const {
    return {variables_.get("CMAKE_CURRENT_LIST_FILE"), variables_.get("CMAKE_CURRENT_SOURCE_DIR"),
            is_reached_};
  }

  void with_certainty(Tristate certainty, const std::function<void()>& work) {
    const Tristate before = std::exchange(is_reached_, both(is_reached_, certainty));
    work();
    is_reached_ = before;
  }

  // Runs `work` with these variables set, and restores them afterwards.
  void with_variables(const StringMap& values, const std::function<void()>& work) {
    std::map<std::string, CMakeVariables::Value> before;
    for (const auto& [name, value] : values) {
      before[name] = variables_.find_in(CMakeVariables::Storage::scope, name);
      variables_.set(name, value);
    }
    work();
    for (const auto& [name, value] : before) variables_.set(name, value);
  }

  void read_list_file(const Path& path) {
    const Path file = path.lexically_normal();
    const auto [parsed, is_new] = files_.try_emplace(file);
    if (is_new) parsed->second = parse_cmake(read_project_file(file));
    if (!open_files_.insert(file).second) return;
    with_variables({{"CMAKE_CURRENT_LIST_FILE", file.generic_string()},
                    {"CMAKE_CURRENT_LIST_DIR", file.parent_path().generic_string()}},
                   [&, &commands = parsed->second] { run_block(commands); });
    open_files_.erase(file);
  }

  void read_folder(const Path& source, const Path& build) {
    const Path folder = normal_path(source);
    targets_.in_new_folder([&] {
      variables_.in_new_scope([&] {
        variables_.set("CMAKE_CURRENT_SOURCE_DIR", folder.generic_string());
        variables_.set("CMAKE_CURRENT_BINARY_DIR", normal_path(build).generic_string());
        read_list_file(folder / "CMakeLists.txt");
        if (truth_of_value(variables_.get("CMAKE_INCLUDE_CURRENT_DIR")) == Tristate::yes)
          targets_.run("include_directories", {".", normal_path(build).generic_string()}, place());
        for (const char* flags : {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_CUDA_FLAGS",
                                  "CUDA_NVCC_FLAGS", "CMAKE_EXE_LINKER_FLAGS"})
          targets_.add_folder_flags(variables_.get(flags), place());
      });
    });
  }

  // False if the project has no such module.
  bool read_module(const std::string& name) {
    const Strings folders = list_elements(without_maybe_mark(variables_.get("CMAKE_MODULE_PATH")));
    return std::ranges::any_of(folders, [&](const std::string& folder) {
      const Path file = place().source_folder / folder / (name + ".cmake");
      if (!is_file(file)) return false;
      read_list_file(file);
      return true;
    });
  }

  Exit run_block(Block commands) {
    if (depth_ == max_scan_depth) return Exit::at_end;
    ++depth_;
    const Tristate was_reached = is_reached_;
    Exit exit = Exit::at_end;
    for (size_t at = 0; at < commands.size() && exit == Exit::at_end; ++at) {
      if (++commands_run_ > max_cmake_commands) break;
      exit = commands[at].name == "if" ? run_if(commands.subspan(at)) : run_command(commands[at]);
    }
    is_reached_ = was_reached;
    --depth_;
    return exit;
  }

  // The branches that may be taken, each with how certain that is. A null command means that no
  // branch is taken.
  std::vector<std::pair<const CMakeCommand*, Tristate>> open_branches(Block from_if) {
    std::vector<std::pair<const CMakeCommand*, Tristate>> branches;
    Tristate none_taken = Tristate::yes;
    for (const CMakeCommand& branch : from_if) {
      if (none_taken == Tristate::no ||
          (&branch != from_if.data() && !branch.name.starts_with("else")))
        break;
      const Tristate holds = branch.name == "else"
                                 ? Tristate::yes
                                 : evaluate_cmake_condition(
                                       variables_.words_of(branch), variables_,
                                       [&](const std::string& name) { return targets_.has(name); });
      if (holds != Tristate::no) branches.emplace_back(&branch, both(none_taken, holds));
      none_taken = both(none_taken, opposite(holds));
    }
    if (none_taken != Tristate::no) branches.emplace_back(nullptr, none_taken);
    return branches;
  }

  static bool is_fatal_message(const CMakeCommand& command) {
    return command.name == "message" && !command.arguments.empty() &&
           command.arguments.front().text.ends_with("_ERROR");
  }

  // A lookup without REQUIRED is still required if the project stops when it finds nothing.
  void note_required_lookups(Block from_if) {
    for (const CMakeArgument& argument : from_if.front().arguments) {
      const std::string component = lookups_.component_behind(argument.text);
      if (component.empty()) continue;
      variables_.try_out([&] {
        variables_.set(argument.text, "NOTFOUND");
        const auto [branch, is_taken] = open_branches(from_if).front();
        if (branch != nullptr && std::ranges::any_of(branch->body, is_fatal_message))
          uses_.add(component, both(is_reached_, is_taken), place().file);
      });
    }
  }

  Exit run_if(Block from_if) {
    note_required_lookups(from_if);
    const auto branches = open_branches(from_if);
    if (branches.size() == 1)
      return branches[0].first == nullptr ? Exit::at_end : run_block(branches[0].first->body);
    std::vector<CMakeVariables::Layer> outcomes;
    std::set<Exit> exits;
    for (const auto& open : branches) {
      Exit exit = Exit::at_end;
      CMakeVariables::Layer outcome = variables_.try_out([&] {
        if (open.first != nullptr)
          with_certainty(Tristate::maybe, [&] { exit = run_block(open.first->body); });
      });
      if (exit == Exit::with_error) continue;
      outcomes.push_back(std::move(outcome));
      exits.insert(exit);
    }
    variables_.merge(outcomes);
    if (exits.size() < 2) return exits.empty() ? Exit::with_error : *exits.begin();
    is_reached_ = Tristate::maybe;  // one branch exits, so the rest of the block may not run
    return Exit::at_end;
  }

  Exit run_perhaps(Block commands) {
    with_certainty(Tristate::maybe, [&] {
      variables_.merge({variables_.try_out([&] { run_block(commands); }), {}});
    });
    return Exit::at_end;
  }

  Exit run_foreach(const CMakeCommand& loop, const Strings& arguments) {
    const std::string form = arguments.size() > 1 ? arguments[1] : "";
    Strings items = form == "RANGE" ? Strings{unknown_text} : Strings();
    bool names_lists = false;
    for (const std::string& word : list_elements(form == "RANGE" ? "" : list_from(arguments, 1))) {
      if (form == "IN" && contains(Strings{"IN", "LISTS", "ITEMS"}, word)) {
        names_lists = word == "LISTS";
      } else {
        append(items, names_lists ? list_elements(variables_.get(word)) : Strings{word});
      }
    }
    for (const std::string& item : items) {
      variables_.set(arguments.front(), without_maybe_mark(item));
      const Exit exit =
          certainty_of(item) == Tristate::yes ? run_block(loop.body) : run_perhaps(loop.body);
      if (exit == Exit::from_function) return exit;
      if (exit == Exit::from_loop) break;
    }
    return Exit::at_end;
  }

  Exit call(const CMakeCommand& definition, const Strings& arguments) {
    if (std::ranges::count(open_calls_, &definition) > 2) return Exit::at_end;
    const size_t named = definition.arguments.size() - 1;
    StringMap parameters{{"ARGV", list_from(arguments, 0)},
                         {"ARGN", list_from(arguments, named)},
                         {"ARGC", std::to_string(arguments.size())}};
    for (size_t at = 0; at < arguments.size() + named; ++at) {
      const std::string value = at < arguments.size() ? arguments[at] : "";
      if (at < named) parameters[definition.arguments[at + 1].text] = value;
      if (at < 10) parameters["ARGV" + std::to_string(at)] = value;
    }
    Exit exit = Exit::at_end;
    const auto run_body = [&] {
      with_variables(parameters, [&] { exit = run_block(definition.body); });
    };
    open_calls_.push_back(&definition);
    definition.name == "macro" ? run_body() : variables_.in_new_scope(run_body);
    open_calls_.pop_back();
    return definition.name == "macro" ? exit : Exit::at_end;
  }

  Exit run_command(const CMakeCommand& command) {
    const std::string& name = command.name;
    if (name.starts_with("else") || name == "endif") return Exit::at_end;
    if (name == "return") return Exit::from_function;
    if (name == "break") return Exit::from_loop;
    if (name == "continue") return Exit::from_iteration;
    if (name == "block") return run_block(command.body);
    if (name == "while") return run_perhaps(command.body);
    // A fatal error that seems certain is more likely our misreading than real, so keep reading.
    if (name == "message")
      return is_fatal_message(command) && is_reached_ != Tristate::yes ? Exit::with_error
                                                                       : Exit::at_end;
    Strings arguments;
    for (CMakeWord& word : variables_.words_of(command)) arguments.push_back(std::move(word.text));
    // Built-in commands come first, even if the project overrides one, as vcpkg does with
    // find_package().
    if (!arguments.empty() && name == "foreach") return run_foreach(command, arguments);
    if (!arguments.empty() && run_known_command(command, arguments)) return Exit::at_end;
    if (const auto own = definitions_.find(name); own != definitions_.end())
      return call(*own->second, arguments);
    if (!arguments.empty()) run_unknown_command(name, arguments);
    return Exit::at_end;
  }

  bool run_known_command(const CMakeCommand& command, const Strings& arguments) {
    const std::string& name = command.name;
    if (name == "function" || name == "macro") {
      definitions_[lower(arguments.front())] = &command;
    } else if (name == "project") {
      start_project(arguments.front(), argument_after(arguments, "VERSION"));
    } else if (name == "include") {
      include(without_maybe_mark(arguments.front()));
    } else if (name == "add_subdirectory") {
      add_subdirectory(arguments);
    } else if (name == "fetchcontent_declare" || name == "fetchcontent_makeavailable") {
      fetch_content(name == "fetchcontent_declare", arguments);
    } else if (name == "configure_file" && arguments.size() > 1) {
      configure_file(without_maybe_mark(arguments[0]), without_maybe_mark(arguments[1]));
    } else if (name == "find_package" || name == "find_dependency") {
      lookups_.find_package(arguments, is_reached_, variables_,
                            [&] { read_module("Find" + arguments.front()); });
    } else if (contains(Strings{"find_library", "find_path", "find_file", "find_program"}, name)) {
      lookups_.find_file(name, arguments, is_reached_, variables_);
    } else {
      return run_cmake_assignment(name, arguments, variables_) ||
             targets_.run(name, arguments, place());
    }
    return true;
  }

  void run_unknown_command(const std::string& name, const Strings& arguments) {
    if (!glob_match_any({"check_*", "try_*", "execute_process", "pkg_*", "cmake_path",
                         "cmake_host_system_information", "separate_arguments"},
                        name)) {
      targets_.run_unknown(name, arguments, place());
      return;
    }
    // An unknown command may set any variable that is named among its arguments.
    for (const std::string& word : arguments) {
      if (word != leading_identifier(word) || variables_.find(word)) continue;
      variables_.set(word, unknown_text);
      if (name.starts_with("pkg_")) {
        variables_.set(word + "_FOUND", unknown_text);
        uses_.add(component_of_package(word), Tristate::maybe, place().file);
      }
    }
  }

  void start_project(const std::string& name, const std::string& version) {
    const std::string source = variables_.get("CMAKE_CURRENT_SOURCE_DIR");
    const bool is_top = source == settings_.project.generic_string();
    for (const std::string& prefix : {std::string("PROJECT"), name}) {
      const auto where =
          prefix == name ? CMakeVariables::Storage::cache : CMakeVariables::Storage::scope;
      variables_.set(prefix + "_SOURCE_DIR", source, where);
      variables_.set(prefix + "_VERSION", version, where);
      variables_.set(prefix + "_BINARY_DIR", variables_.get("CMAKE_CURRENT_BINARY_DIR"), where);
      variables_.set(prefix + "_IS_TOP_LEVEL", is_top ? "ON" : "OFF", where);
    }
    variables_.set("PROJECT_NAME", name);
    if (is_top) variables_.set("CMAKE_PROJECT_NAME", name);
  }

  void include(const std::string& name) {
    // Skip our own module, which names every component without using any.
    if (has_text(name, "CudaProvision") || read_module(name)) return;
    if (name == "CTest") run_cmake_assignment("option", {"BUILD_TESTING", "", "ON"}, variables_);
    if (is_file(place().source_folder / name)) read_list_file(place().source_folder / name);
  }

  void add_subdirectory(const Strings& arguments) {
    const Path source = place().source_folder / without_maybe_mark(arguments.front());
    if (!is_file(source / "CMakeLists.txt") || is_file(source / "cmake" / "CudaProvision.cmake"))
      return;
    const bool names_build_folder = arguments.size() > 1 && arguments[1] != upper(arguments[1]);
    const Path build = Path(variables_.get("CMAKE_CURRENT_BINARY_DIR")) /
                       (names_build_folder ? Path(arguments[1])
                                           : source.lexically_relative(place().source_folder));
    with_certainty(certainty_of(arguments.front()), [&] { read_folder(source, build); });
  }

  // A dependency can only be read if its sources are already on this machine.
  void fetch_content(bool declares, const Strings& arguments) {
    for (const std::string& name : declares ? Strings{arguments.front()} : arguments) {
      const Path fetched = Path(variables_.get("CMAKE_BINARY_DIR")) / "_deps" / lower(name);
      const std::string variable = "FETCHCONTENT_SOURCE_DIR_" + upper(name);
      if (variables_.get(variable).empty()) {
        const std::string own = argument_after(arguments, "SOURCE_DIR");
        variables_.set(variable, own.empty() ? fetched.generic_string() + "-src" : own,
                       CMakeVariables::Storage::cache);
      }
      variables_.set(lower(name) + "_SOURCE_DIR", variables_.get(variable));
      if (declares) continue;
      if (!is_folder(variables_.get(variable))) targets_.note_unread_dependency();
      add_subdirectory({variables_.get(variable), fetched.generic_string() + "-build"});
    }
  }

  void configure_file(const std::string& input, const std::string& output) {
    const std::string text = read_project_file(place().source_folder / input);
    if (has_text(text, "define"))
      includes_.add_generated_file(Path(variables_.get("CMAKE_CURRENT_BINARY_DIR")) / output,
                                   configured_header(text, variables_));
  }

  const ScanSettings& settings_;
  Uses& uses_;
  IncludeScanner includes_;
  CMakeLookups lookups_;
  CMakeVariables variables_;
  CMakeTargets targets_;
  std::map<Path, CMakeCommands> files_;
  std::map<std::string, const CMakeCommand*> definitions_;
  std::set<Path> open_files_;
  std::vector<const CMakeCommand*> open_calls_;
  Tristate is_reached_ = Tristate::yes;
  int depth_ = 0;
  size_t commands_run_ = 0;
};

}  // namespace

void read_cmake_project(const ScanSettings& settings, Uses& uses) {
  CMakeReader(settings, uses).read_project();
}

}  // namespace provision
