// Manages a project's lock files: which file each pin is kept in, who may use it, and which pin a
// command means when it names no version.

#pragma once

#include <optional>

#include "flow/project.hpp"
#include "lock/lock_file.hpp"

namespace provision {

enum class PinOrigin {
  project,            // the lock that the team shares
  read_only_project,  // like project, but kept in the prefix folder because the lock is read-only
  shell,              // only `env`, `exec` or `smoke` has asked for it
  fallback,           // resolved while NVIDIA was unreachable, and kept out of the team's lock
};

enum class Requester { project, shell };

struct PinResult {
  enum class LockState {
    locked,   // it has a lock entry of its own
    covered,  // it is a subset of another entry, and may not be added to the lock
    unsaved,
  };

  LockEntry entry;
  PinOrigin origin = PinOrigin::project;
  LockState lock_state = LockState::locked;
  bool is_update = false;  // if so, saving also drops the lock's old byte ranges
};

class ProjectPins {
 public:
  struct Rules {
    bool locked = false;        // CUDA_PROVISION_LOCKED
    bool may_fall_back = true;  // true if neither SOURCES nor a mirror is set
    std::function<bool(const Pin&)> is_allowed = [](const Pin&) { return true; };
  };

  // Each lock file is read once, when it is first needed.
  ProjectPins(Project project, Rules rules)
      : project_(std::move(project)), rules_(std::move(rules)) {}

  [[nodiscard]] bool is_locked() const { return rules_.locked; }
  [[nodiscard]] Path file_of(PinOrigin origin) const;
  const Lock& team_lock() { return lock_of(PinOrigin::project); }

  // The request's own entry, or else one that covers it.
  std::optional<PinResult> find(const Request& request, Requester requester);
  // The tools for a cross build on that machine, from any entry that has them.
  std::optional<Archives> find_tools(const PinResult& target, const Platform& build_machine,
                                     Requester requester);
  // The team's entries come first. If two files have the same request, only the one in effect is
  // returned.
  std::vector<LockEntry> entries(Requester requester);

  // The request that the project last installed, if it is still pinned.
  std::optional<Request> last_used();
  // For `env` and `exec`, a version alone means the project's pin of that version, with all its
  // components.
  Request request_for_version(const Request& request);
  // The requests that a command without --cuda may mean: the project's, or else those of earlier
  // shells.
  std::vector<Request> default_requests(Requester requester);

  [[nodiscard]] PinOrigin origin_for_new_pin(Requester requester, bool by_fallback) const;
  // Writes the unsaved pins, each to the file of its origin.
  void save(const std::vector<PinResult>& pins);
  // Removes all other requests from the team's lock, and returns them. The kept ones stay for all
  // their platforms.
  std::vector<Request> prune(const std::vector<Request>& kept);

 private:
  std::vector<Request> drop_shell_pins();
  [[nodiscard]] std::vector<PinOrigin> origins_for(Requester requester) const;
  const Lock& lock_of(PinOrigin origin);
  std::optional<PinResult> last_pinned();

  Project project_;
  Rules rules_;
  std::map<Path, Lock> locks_;
};

}  // namespace provision
