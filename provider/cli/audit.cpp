#include "flow/audit.hpp"

#include <fmt/format.h>

#include <array>

#include "base/files.hpp"
#include "cli/selection.hpp"
#include "emit/guard.hpp"

namespace provision {
namespace {

// The pin that the flags name. Otherwise the one that the build was configured with, or else that
// of the enclosing project.
Installation installation_for(Arguments arguments, const Path& path) {
  const bool names_a_pin = !arguments.cuda.empty() || !arguments.root.empty();
  if (!names_a_pin) arguments.root = prefix_of_build(path).string();
  if (!names_a_pin && arguments.root.empty() && arguments.settings.paths.project.empty()) {
    Settings around_the_path = arguments.settings;
    around_the_path.paths.project = is_folder(path) ? path : path.parent_path();
    if (!Workspace(around_the_path).pins.default_requests(Requester::shell).empty())
      arguments.settings = around_the_path;
  }
  Workspace workspace(arguments.settings);
  return selected_installation(arguments, workspace);
}

std::string kind_name(Finding::Kind kind) {
  constexpr std::array names{"compiler", "header", "library"};
  return names.at(static_cast<size_t>(kind));
}

Json audit_json(const Audit& audit) {
  Json foreign = Json::array();
  for (const auto& [used_by, finding] : audit.foreign)
    foreign.push_back({{"kind", kind_name(finding.kind)},
                       {"what", finding.what},
                       {"used_by", used_by.generic_string()},
                       {"cure", finding.hint}});
  return {{"foreign", foreign},
          {"from_pin",
           {{"headers", audit.pins_headers.size()},
            {"libraries", audit.pins_libraries},
            {"device_code", audit.pins_device_code}}},
          {"binaries", audit.binaries},
          {"objects_without_dependencies", audit.objects_without_dependencies}};
}

std::string counted(size_t count, const char* singular, const char* plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

std::string audit_text(const Audit& audit) {
  std::string text = fmt::format("  From the pin: {}, the kernels of {}, and {}\n",
                                 counted(audit.pins_headers.size(), "header", "headers"),
                                 counted(audit.pins_device_code.size(), "file", "files"),
                                 counted(audit.pins_libraries.size(), "library", "libraries"));
  for (const std::string& library : audit.pins_libraries) text += "    " + library + "\n";
  if (audit.objects_without_dependencies != 0)
    text += fmt::format(
        "  Not known: the headers of {} objects, which have neither a dependency file nor debug "
        "information\n",
        audit.objects_without_dependencies);
  // One foreign header includes dozens of others, so print one line for each file and kind.
  std::map<std::pair<Path, Finding::Kind>, std::vector<const Finding*>> grouped;
  for (const Audit::Foreign& foreign : audit.foreign)
    grouped[{foreign.used_by, foreign.finding.kind}].push_back(&foreign.finding);
  for (const auto& [key, findings] : grouped) {
    text +=
        fmt::format("  Foreign {} in {}\n    {}{}\n    hint: {}\n", kind_name(key.second),
                    key.first.string(), findings.front()->what,
                    findings.size() > 1 ? fmt::format(", and {} more", findings.size() - 1) : "",
                    findings.front()->hint);
  }
  return text;
}

}  // namespace

CommandOutput audit_command(const Arguments& arguments) {
  CommandOutput answer{{{"paths", Json::array()}}, ""};
  for (const std::string& typed : arguments.paths) {
    const Path path = normal_path(typed);
    if (!is_folder(path) && !is_file(path))
      throw Error("cannot audit " + typed, "there is no such file or folder",
                  "name a build folder or a binary");
    const Installation installation = installation_for(arguments, path);
    const PinRules rules = pin_rules_of(installation, {});
    Audit audit;
    add_to_audit(audit, FileClassifier(rules, allowed_paths()), path);
    if (audit.binaries == 0)
      throw Error("cannot audit " + typed, "it holds no object, library or program",
                  "build it first");

    Json json = audit_json(audit);
    json.update({{"path", path.generic_string()}, {"prefix", rules.root.generic_string()}});
    json.update(version_keys(installation.pin()));
    answer.json["paths"].push_back(json);
    answer.text += fmt::format("{}, against {}\n{}", path.string(), rules.title, audit_text(audit));
    if (!audit.foreign.empty()) answer.status = 1;
  }
  answer.json["pin_alone"] = answer.status == 0;
  answer.text += answer.status == 0 ? "Nothing of another toolkit was found\n"
                                    : "Not made with the pin alone\n";
  return answer;
}

}  // namespace provision
