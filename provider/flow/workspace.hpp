#pragma once

#include <optional>

#include "fetch/fetcher.hpp"
#include "gpu/driver.hpp"
#include "store/facts.hpp"

namespace provision {

// Where things are, and the machine's settings. Empty means the default.
struct Settings {
  Path project = ".";
  Path prefix_folder;
  Path lock_file;
  Path build_folder;  // takes the prefixes when the project is read-only
  Path cache;
  std::string mirror;
  Strings sources;
  bool offline = false;
  bool locked = false;
};

// One project on one machine, for the length of one command.
class Workspace {
 public:
  explicit Workspace(const Settings& settings);

  // Creates the folder for the prefixes, which ignores itself in git.
  void prepare_prefix_folder() const;
  // Probed on the first call.
  const Driver& driver();

  const Path prefix_folder;
  const Path lock_file;
  const bool locked;
  Store store;
  Sources sources;
  Fetcher fetcher;
  Facts facts;

 private:
  std::optional<Driver> driver_;
};

// Whether the file could be written, going by the nearest folder that exists.
bool can_create(const Path& file);

}  // namespace provision
