#include <fmt/format.h>

#include "cli/selection.hpp"

namespace provision {
namespace {

Strings prune_lock(const Workspace& workspace, const std::vector<Request>& kept) {
  if (workspace.locked)
    throw Error("cannot prune " + workspace.lock_file.string(),
                "CUDA_PROVISION_LOCKED forbids changing the lock", "run it without that");
  Strings removed;
  Lock::edit(workspace.lock_file, [&](Lock& lock) {
    std::erase_if(lock.entries, [&](const LockEntry& entry) {
      const bool stays = std::any_of(kept.begin(), kept.end(), [&](Request request) {
        request.platform = entry.request.platform;
        return request == entry.request;
      });
      if (!stays) removed.push_back(entry.request.flags());
      return !stays;
    });
  });
  return removed;
}

}  // namespace

Answer lock_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  const Lock before{locked_entries(workspace)};
  const std::vector<Request> requests = selected_requests(arguments, workspace);
  // All are resolved before any is written, so that an error leaves the lock as it was.
  std::vector<Pinned> pins;
  for (const Request& request : requests) {
    Pinned pinned =
        pin_request(workspace, request, {arguments.archives.begin(), arguments.archives.end()},
                    arguments.update ? Pinning::update : Pinning::keep, pins);
    pins.push_back(std::move(pinned));
  }

  Answer answer{
      {{"lock_file", pins.front().lock_file.generic_string()}, {"entries", Json::array()}}, ""};
  for (const Pinned& pinned : pins) {
    save_pin(workspace, pinned);
    const auto& [request, pin] = pinned.entry;
    const LockEntry* old = before.find(request);
    const Strings changes = old == nullptr ? Strings() : describe_changes(old->pin, pin);
    Json entry = to_json(pinned.entry);
    entry["changes"] = changes;
    answer.json["entries"].push_back(entry);
    answer.text += fmt::format("{} for {}: {}\n", pin.title(), request.platform,
                               old == nullptr    ? "locked"
                               : changes.empty() ? "unchanged"
                                                 : "updated");
    for (const std::string& change : changes) answer.text += "  " + change + "\n";
  }
  if (pins.size() == 1) {
    for (const char* key : {"cuda_version", "cudnn_version"})
      answer.json[key] = answer.json["entries"][0][key];
  }
  for (const std::string& flags : arguments.prune ? prune_lock(workspace, requests) : Strings()) {
    answer.json["removed"].push_back(flags);
    answer.text += "removed " + flags + "\n";
  }
  return answer;
}

}  // namespace provision
