#pragma once

// Gives a request its pin: the locked one, or else a new one.

#include "flow/project_needs.hpp"
#include "flow/project_pins.hpp"
#include "flow/supplies.hpp"
#include "gpu/driver.hpp"
#include "source/resolve.hpp"

namespace provision {

enum class Pinning {
  for_build,  // the lock wins
  for_shell,  // likewise, but a new pin stays out of the project's lock
  for_lock,   // likewise, but nothing is installed
  update,     // resolve anew
};

class Pinner {
 public:
  Pinner(ProjectPins& pins, ProjectNeeds& needs, Supplies supplies, LazyDriver& driver)
      : pins_(pins), needs_(needs), supplies_(supplies), driver_(driver) {}

  // No lock is written. A new pin shares its releases with those that this has given before.
  // Its request has the components that `auto` or `torch` stood for.
  Pinned pin(const Request& asked, const std::vector<Path>& user_files, Pinning mode);
  // Gives the pin's archives the byte ranges that reading them whole has shown, where it may
  // change.
  void add_partial_downloads(Pinned& pinned);
  void save(const std::vector<Pinned>& pins);

 private:
  Request completed(const Request& asked, const Archives& user_files, Pinning mode);
  std::optional<Pinned> find_locked(const Request& request, Pinning mode);
  void require_usable(const Pinned& pinned, const Archives& user_files) const;
  void require_unlocked(const Request& request, Pinning mode) const;
  Pinned pin_anew(const Request& request, const Archives& user_files, Pinning mode);
  Resolution ask_sources(const Request& asked, const Archives& user_files, Pinning mode);
  Resolution resolve_anew(const Request& asked, const Archives& user_files, Pinning mode);
  void add_tools(Pinned& pinned, Pinning mode);
  void add_tools_for(const Platform& build_machine, Pinned& pinned, Pinning mode);
  Precedents& precedents_for(const Request& request, Pinning mode);
  void tell_where_it_is_kept(const Pinned& pinned, bool by_fallback) const;

  ProjectPins& pins_;
  ProjectNeeds& needs_;
  Supplies supplies_;
  LazyDriver& driver_;
  std::optional<std::map<std::string, Precedents>> precedents_;  // by the words of VERSION
};

}  // namespace provision
