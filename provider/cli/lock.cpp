#include <fmt/format.h>

#include "cli/selection.hpp"
#include "lock/changes.hpp"

namespace provision {
namespace {

std::vector<Request> requests_to_lock(const Arguments& arguments, ProjectPins& pins) {
  if (!arguments.prune || !arguments.cuda.empty()) return all_requests(arguments, pins);
  Arguments without_platforms = arguments;
  without_platforms.platforms.clear();
  const Request typed = one_request(without_platforms, pins, Requester::project);
  Request kept = typed;
  std::vector<Request> requests;
  for (const std::string& name : split(join(arguments.platforms, ","), ",; ")) {
    kept.platform = Platform::named(name).name;
    requests.push_back(kept);
  }
  for (const Platform& platform : requests.empty() ? Platform::all() : std::vector<Platform>()) {
    kept.platform = platform.name;
    if (pins.team_lock().find(kept) != nullptr) requests.push_back(kept);
  }
  return requests.empty() ? std::vector{typed} : requests;
}

void describe_entry(CommandOutput& answer, const LockEntry& entry, const LockEntry* before) {
  const Strings changes = before == nullptr ? Strings() : describe_changes(before->pin, entry.pin);
  Json json = to_json(entry);
  json.update(version_keys(entry.pin));
  json["changes"] = changes;
  answer.json["entries"].push_back(json);
  answer.text += fmt::format("{} for {}: {}\n", entry.pin.title(), entry.request.platform,
                             before == nullptr ? "locked"
                             : changes.empty() ? "unchanged"
                                               : "updated");
  if (const Strings names = entry.request.component_names(); before == nullptr && !names.empty())
    answer.text += "  with " + join(names) + "\n";
  for (const std::string& change : changes) answer.text += "  " + change + "\n";
}

}  // namespace

CommandOutput lock_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  Lock before;
  for (const LockEntry& entry : workspace.pins.entries(Requester::project)) before.put(entry);
  std::vector<Request> requests = requests_to_lock(arguments, workspace.pins);
  // Resolve all requests before writing any, so that an error leaves the lock unchanged.
  std::vector<PinResult> pins;
  pins.reserve(requests.size());
  for (Request& request : requests) {
    pins.push_back(workspace.pinner.pin(request,
                                        {arguments.archives.begin(), arguments.archives.end()},
                                        arguments.update ? PinMode::update : PinMode::for_lock));
    request = pins.back().entry.request;
  }
  workspace.pinner.save(pins);

  const Path lock_file = workspace.pins.file_of(pins.front().origin);
  CommandOutput answer{{{"lock_file", lock_file.generic_string()}, {"entries", Json::array()}}, ""};
  for (const PinResult& pinned : pins)
    describe_entry(answer, pinned.entry, before.find(pinned.entry.request));
  if (pins.size() == 1) answer.json.update(version_keys(pins.front().entry.pin));
  if (!arguments.prune) return answer;
  answer.json["removed"] = Json::array();
  for (const Request& request : workspace.pins.prune(requests)) {
    answer.json["removed"].push_back(request.flags());
    answer.text += "removed " + request.flags() + "\n";
  }
  return answer;
}

}  // namespace provision
