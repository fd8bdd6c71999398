#pragma once

// Finds the pin for a request: the locked one if there is one, and otherwise a newly resolved one.

#include "flow/project_needs.hpp"
#include "flow/project_pins.hpp"
#include "flow/supplies.hpp"
#include "gpu/driver.hpp"
#include "source/resolve.hpp"

namespace provision {

enum class Pinning {
  for_build, // use the lock, and add a new pin to it
  for_shell, // use the lock, but keep a new pin out of it
  for_lock, // like for_build, but nothing will be installed
  update, // ignore the lock, and resolve again
};

class Pinner {
 public:
  Pinner(ProjectPins& pins, ProjectNeeds& needs, Supplies supplies, LazyDriver& driver)
      : pins_(pins), needs_(needs), supplies_(supplies), driver_(driver) {}

  // Does not write the lock. A new pin prefers the releases of the pins that this object returned
  // earlier. In the result's request, `auto` and `torch` have been expanded to components.
  Pinned pin(const Request& asked, const std::vector<Path>& user_files, Pinning mode);
  // Adds the byte ranges that were learnt from whole downloads to the pin, if the lock may be
  // changed.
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
  std::optional<std::map<std::string, Precedents>> precedents_; // by the text of VERSION
};

}  // namespace provision
