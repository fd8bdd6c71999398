// Finds the pin for a request: the locked one if there is one, and otherwise a newly resolved one.

#pragma once

#include "flow/archive_services.hpp"
#include "flow/project_needs.hpp"
#include "flow/project_pins.hpp"
#include "gpu/driver.hpp"
#include "source/resolve.hpp"

namespace provision {

enum class PinMode {
  for_build,  // use the lock, and add a new pin to it
  for_shell,  // use the lock, but keep a new pin out of it
  for_lock,   // like for_build, but nothing will be installed
  update,     // ignore the lock, and resolve again
};

class Pinner {
 public:
  Pinner(ProjectPins& pins, ProjectNeeds& needs, ArchiveServices services, LazyDriver& driver)
      : pins_(pins), needs_(needs), services_(services), driver_(driver) {}

  // Does not write the lock. A new pin prefers the releases of the pins that this object returned
  // earlier. In the result's request, `auto` and `torch` have been expanded to components.
  PinResult pin(const Request& asked, const std::vector<Path>& user_files, PinMode mode);
  // Adds the byte ranges that were learnt from whole downloads to the pin, if the lock may be
  // changed.
  void record_byte_ranges(PinResult& pinned);
  void save(const std::vector<PinResult>& pins);

 private:
  Request expand_request(const Request& asked, const Archives& user_files, PinMode mode);
  std::optional<PinResult> find_locked(const Request& request, PinMode mode);
  void require_usable(const PinResult& pinned, const Archives& user_files) const;
  void require_unlocked(const Request& request, PinMode mode) const;
  PinResult make_new_pin(const Request& request, const Archives& user_files, PinMode mode);
  Resolution reuse_or_resolve(const Request& request, const Archives& user_files, PinMode mode);
  Resolution ask_sources(const Request& asked, const Archives& user_files, PinMode mode,
                         Fallback fallback);
  Resolution resolve_with_hashes(const Request& asked, const Archives& user_files, PinMode mode,
                                 Fallback fallback);
  void add_tools(PinResult& pinned, PinMode mode);
  void add_tools_for(const Platform& build_machine, PinResult& pinned, PinMode mode);
  EarlierPins& earlier_pins_for(const Request& request, PinMode mode);
  void warn_unless_in_team_lock(const PinResult& pinned, bool by_fallback) const;

  ProjectPins& pins_;
  ProjectNeeds& needs_;
  ArchiveServices services_;
  LazyDriver& driver_;
  std::optional<std::map<std::string, EarlierPins>> earlier_pins_;  // by the text of VERSION
};

}  // namespace provision
