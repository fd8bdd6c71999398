// Creates the objects that one command works with, and connects them.

#pragma once

#include "flow/pinning.hpp"

namespace provision {

// Paths and settings from the command line and the environment. An empty value means the default.
struct Settings {
  ProjectPaths paths;
  BuildDescription build;
  Path cache;
  std::string mirror;
  Strings sources;
  bool offline = false;
  bool locked = false;
};

// Each stage is given only the members that it needs.
struct Workspace {
  explicit Workspace(const Settings& settings);

  ArchiveServices services() { return {sources, fetcher, store, saved_results}; }

  Store store;
  const Project project;
  Sources sources;
  Fetcher fetcher;
  SavedResults saved_results;
  LazyDriver driver;
  ProjectPins pins;
  ProjectNeeds needs;
  Pinner pinner;
};

}  // namespace provision
