#pragma once

// The one owner of a project's pins: where each is kept, who may use it, and which one a command
// means when it names no version.

#include <optional>

#include "flow/project.hpp"
#include "lock/lock_file.hpp"

namespace provision {

enum class PinOrigin {
  project,            // the lock that the team shares
  read_only_project,  // the project's, kept in the prefix folder as the lock cannot be written
  shell,              // only `env`, `exec` or `smoke` asked for it
  fallback,           // made while NVIDIA was out of reach; an outage must not become a team's pin
};

enum class Asker { project, shell };

struct Pinned {
  enum class Standing {
    locked,   // it has its entry
    covered,  // it is cut from a larger entry, and may not get its own
    unsaved,
  };

  LockEntry entry;
  PinOrigin origin = PinOrigin::project;
  Standing standing = Standing::locked;
  bool is_update = false;  // then byte ranges that the lock has, and this has not, go
};

class ProjectPins {
 public:
  struct Rules {
    bool locked = false;        // CUDA_PROVISION_LOCKED
    bool may_fall_back = true;  // no SOURCES and no mirror are set
    std::function<bool(const Pin&)> is_allowed = [](const Pin&) { return true; };
  };

  // A file is read when it is first needed, and once.
  ProjectPins(Project project, Rules rules)
      : project_(std::move(project)), rules_(std::move(rules)) {}

  [[nodiscard]] bool is_locked() const { return rules_.locked; }
  [[nodiscard]] Path file_of(PinOrigin origin) const;
  const Lock& team_lock() { return lock_of(PinOrigin::project); }

  // The request's own entry, or else one that covers it.
  std::optional<Pinned> find(const Request& request, Asker asker);
  // A cross build's programs for that build machine, from whichever entry has them.
  std::optional<Archives> find_tools(const Pinned& target, const Platform& build_machine,
                                     Asker asker);
  // The team's first. Of two for one request, only the one that counts.
  std::vector<LockEntry> entries(Asker asker);

  // What the project last installed, if that is still pinned.
  std::optional<Request> last_used();
  // To a shell, a version alone means the project's toolkit of that version, with all that it has.
  Request meant_by_version(const Request& request);
  // What a command with no --cuda may mean: the project's requests, or else a shell's.
  std::vector<Request> requests_for_bare_command(Asker asker);

  [[nodiscard]] PinOrigin origin_for_new_pin(Asker asker, bool by_fallback) const;
  // Writes those that are unsaved.
  void save(const std::vector<Pinned>& pins);
  // Leaves in the team's lock only these requests, for all their platforms. Returns the others.
  std::vector<Request> prune(const std::vector<Request>& kept);

 private:
  [[nodiscard]] std::vector<PinOrigin> origins_for(Asker asker) const;
  const Lock& lock_of(PinOrigin origin);
  std::optional<Pinned> last_pinned();

  Project project_;
  Rules rules_;
  std::map<Path, Lock> locks_;
};

}  // namespace provision
