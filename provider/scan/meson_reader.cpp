#include "scan/meson_reader.hpp"

#include <set>
#include <utility>

#include "base/files.hpp"
#include "scan/includes.hpp"
#include "scan/meson_language.hpp"

namespace provision {
namespace {

// The project, or one subproject.
class MesonReader {
 public:
  // `options` come from the user or the parent project, without the subproject's name in front.
  MesonReader(const ScanSettings& settings, Uses& uses, StringMap options,
              std::set<Path>& folders_read)
      : settings_(settings),
        uses_(uses),
        options_(std::move(options)),
        folders_read_(folders_read) {}

  void read(const Path& root, Tristate is_reached) {
    root_ = root;
    for (const char* name : {"meson.options", "meson_options.txt"})
      run_meson(read_project_file(root / name), scope_, Tristate::yes);
    read_folder(root, is_reached);
    IncludeScanner(settings_.for_windows, uses_).scan(compilation_);
  }

 private:
  struct Option {
    std::string type;
    MesonValue value;
  };

  void read_folder(const Path& folder, Tristate is_reached) {
    std::error_code absent;
    if (!folders_read_.insert(fs::canonical(folder, absent)).second) return;
    const Path outer = std::exchange(folder_, normal_path(folder));
    run_meson(read_project_file(folder_ / "meson.build"), scope_, is_reached);
    folder_ = outer;
  }

  static MesonValue keyword_of(const MesonCall& call, const std::string& name,
                               const MesonValue& fallback) {
    return call.keywords.contains(name) ? call.keywords.at(name) : fallback;
  }

  // Adds the call's default_options, without overriding an option that is already set.
  static void add_default_options(const MesonCall& call, StringMap& options) {
    for (const auto& setting : keyword_of(call, "default_options", {}).elements)
      options.emplace(setting.text.substr(0, setting.text.find('=')),
                      text_after(setting.text, "=", ""));
  }

  void declare_option(const MesonCall& call) {
    const std::string type = keyword_of(call, "type", {}).text().value_or("");
    const MesonValue choices = keyword_of(call, "choices", {.is_list = true});
    const MesonValue fallback = type == "boolean"   ? MesonValue::of_truth(Tristate::yes)
                                : type == "array"   ? choices
                                : type == "feature" ? MesonValue::of_text("auto")
                                : choices.elements.empty()
                                    ? MesonValue::of_text("")
                                    : MesonValue::of_text(choices.elements[0].text);
    declared_[call.argument(0).text().value_or("")] = {type, keyword_of(call, "value", fallback)};
  }

  [[nodiscard]] MesonValue option(const std::string& name) const {
    if (!declared_.contains(name)) return {};
    auto [type, value] = declared_.at(name);
    if (options_.contains(name)) value = MesonValue::of_text(options_.at(name));
    const std::string text = value.text().value_or("");
    if (type == "feature" && text == "auto" && options_.contains("auto_features"))
      return MesonValue::of_text(options_.at("auto_features"));
    if (type == "boolean" && !text.empty())
      return MesonValue::of_truth(tristate_of(lower(text) == "true"));
    if (type != "array" || value.is_list) return value;
    MesonValue list{.is_list = true};
    for (const std::string& element : split(text, ",[]'\"")) list.elements.push_back({element});
    return list;
  }

  // dependency() or find_library().
  MesonValue look_up(const MesonCall& call) {
    const MesonValue required = keyword_of(call, "required", MesonValue::of_truth(Tristate::yes));
    const bool disables = keyword_of(call, "disabler", {}).truth == Tristate::yes;
    if (required.text() == "disabled") return {.truth = Tristate::no, .is_disabler = disables};
    if (const auto fallback = keyword_of(call, "fallback", {}).elements; !fallback.empty())
      read_subproject(fallback.front().text, call, Tristate::maybe);
    const bool is_required = required.text() == "enabled" || required.truth == Tristate::yes;
    MesonValue names = call.argument(0);
    const bool is_toolkit = lower(names.text().value_or("")) == "cuda";
    Tristate is_found = is_required || is_toolkit ? Tristate::yes : Tristate::maybe;
    if (is_toolkit) names = keyword_of(call, "modules", {});
    for (const auto& [name, certainty] : names.elements) {
      const std::string component = component_of_library(name);
      if (component.empty()) continue;
      is_found = settings_.lookup_finds(component, is_required);
      uses_.add(component, both(is_found, both(certainty, call.is_reached)),
                folder_ / "meson.build");
    }
    return {.truth = is_found, .is_disabler = disables && is_found == Tristate::no};
  }

  void read_subproject(const std::string& name, const MesonCall& call, Tristate certainty) {
    if (name == "cuda-provision") return;
    StringMap options;
    for (const auto& [option, value] : settings_.options) {
      if (option.starts_with(name + ":")) options[option.substr(name.size() + 1)] = value;
    }
    add_default_options(call, options);
    MesonReader(settings_, uses_, options, folders_read_)
        .read(settings_.project / "subprojects" / name, both(call.is_reached, certainty));
  }

  // The call's arguments as absolute paths, each with `flag` in front.
  [[nodiscard]] MesonValue paths_of(const MesonCall& call, const std::string& flag) const {
    MesonValue list{.is_list = true};
    for (const MesonValue& argument : call.arguments) {
      for (const auto& [path, certainty] : argument.elements)
        list.elements.push_back({flag + (folder_ / path).generic_string(), certainty});
    }
    return list;
  }

  void note_sources_and_flags(const MesonValue& value, bool names_include_folders,
                              Tristate is_reached) {
    for (const auto& [text, certainty] : value.elements) {
      const Tristate counts = both(certainty, is_reached);
      if (text.starts_with("-l"))
        uses_.add(component_of_library(text), counts, folder_ / "meson.build");
      compilation_.add_flag(names_include_folders && !text.starts_with("-I") ? "-I" + text : text,
                            counts, folder_);
      if (!is_compiled_source(text)) continue;
      Tristate& known = compilation_.sources[folder_ / text];
      known = either(known, counts);
      compilation_.add_flag("-I.", counts, folder_);
    }
  }

  // Evaluates a call that only computes a value. Returns nothing for any other call.
  [[nodiscard]] std::optional<MesonValue> value_of(const MesonCall& call) const {
    const std::string& name = call.name;
    const std::optional<std::string> subject = call.object.text();
    if (name == "get_option") return option(call.argument(0).text().value_or(""));
    if (name == "files") return paths_of(call, "");
    if (name == "include_directories") return paths_of(call, "-I");
    if (name == "found") return MesonValue::of_truth(call.object.truth);
    if (name == "system") return MesonValue::of_text(settings_.for_windows ? "windows" : "linux");
    if (name == "current_source_dir") return MesonValue::of_text(folder_.generic_string());
    if (name.ends_with("source_root")) return MesonValue::of_text(root_.generic_string());
    if (subject && name == "allowed")
      return MesonValue::of_truth(tristate_of(subject != "disabled"));
    if (subject && contains(Strings{"enabled", "disabled", "auto"}, name))
      return MesonValue::of_truth(tristate_of(subject == name));
    if (subject == "disabled") return call.object;  // a feature's require() and the like
    return std::nullopt;
  }

  MesonValue run_call(const MesonCall& call) {
    const std::string& name = call.name;
    if (const auto value = value_of(call)) return *value;
    if (name == "dependency" || name == "find_library") return look_up(call);
    if (name == "option") {
      declare_option(call);
    } else if (name == "project") {
      add_default_options(call, options_);
    } else if (name == "subdir") {
      read_folder(folder_ / call.argument(0).text().value_or("."), call.is_reached);
    } else if (name == "subproject") {
      read_subproject(call.argument(0).text().value_or("cuda-provision"), call, Tristate::yes);
    } else if (name == "find_program") {
      uses_.add(component_of_program(call.argument(0).text().value_or("")), call.is_reached,
                folder_ / "meson.build");
    } else if (name == "set" || name == "set10") {
      // These methods set configuration data, which becomes a header.
      const Tristate is_on = call.argument(1).text() && call.argument(1).truth == Tristate::maybe
                                 ? Tristate::yes
                                 : call.argument(1).truth;
      compilation_.add_flag("-D" + call.argument(0).text().value_or(""),
                            both(is_on, call.is_reached), folder_);
    } else if (glob_match_any(
                   {"executable", "*librar*", "*_module", "process", "generator",
                    "declare_dependency", "add_*_arguments", "build_target", "custom_target"},
                   name)) {
      for (const MesonValue& argument : call.arguments)
        note_sources_and_flags(argument, false, call.is_reached);
      for (const auto& [keyword, value] : call.keywords)
        note_sources_and_flags(value, keyword == "include_directories", call.is_reached);
    }
    return {};
  }

  const ScanSettings& settings_;
  Uses& uses_;
  StringMap options_;
  std::set<Path>& folders_read_;
  std::map<std::string, Option> declared_;
  MesonScope scope_{[this](const MesonCall& call) { return run_call(call); }};
  Compilation compilation_;
  Path root_;
  Path folder_;
};

}  // namespace

void read_meson_project(const ScanSettings& settings, Uses& uses) {
  std::set<Path> folders_read;
  MesonReader(settings, uses, settings.options, folders_read).read(settings.project, Tristate::yes);
}

}  // namespace provision
