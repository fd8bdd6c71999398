#pragma once

#include "flow/pinning.hpp"

namespace provision {

// Where things are, and the machine's settings. Empty means the default.
struct Settings {
  ProjectPaths paths;
  BuildDescription build;
  Path cache;
  std::string mirror;
  Strings sources;
  bool offline = false;
  bool locked = false;
};

// The parts that one command works with, wired together. A stage gets those that it needs.
struct Workspace {
  explicit Workspace(const Settings& settings);

  Supplies supplies() { return {sources, fetcher, store, facts}; }

  Store store;
  const Project project;
  Sources sources;
  Fetcher fetcher;
  Facts facts;
  LazyDriver driver;
  ProjectPins pins;
  ProjectNeeds needs;
  Pinner pinner;
};

}  // namespace provision
