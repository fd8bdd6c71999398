// Finds a project's folder, lock and prefix folder, and remembers what it last used. These records
// are in the prefix folder, which other projects may share.

#pragma once

#include <optional>

#include "source/request.hpp"
#include "store/store.hpp"

namespace provision {

// The paths as the user or a module gave them. An empty one means the default.
struct ProjectPaths {
  enum class Lookup {
    as_given,    // use only the given paths and the defaults, as a module needs
    remembered,  // a path that is not given is the one that the project last used
    enclosing,   // like remembered, and also search the parent folders for the project
  };

  Path project;
  Path prefix_folder;
  Path lock_file;
  Path build_folder;  // holds the prefixes if the project is read-only
  Lookup lookup = Lookup::remembered;
  bool names_version = false;  // the command has --cuda
};

// Records that a project uses a prefix, and through which lock.
struct PrefixUse {
  std::string prefix;  // its folder's name
  Path lock_file;
  bool is_covered = false;  // the pin has no lock entry of its own, and is a subset of another
};

struct LastUse {
  Request request;
  bool is_covered = false;
};

struct Project {
  Path folder;
  Path prefix_folder;
  Path lock_file;

  static Project find(const ProjectPaths& paths, const Store& store);

  // Creates the folder for the prefixes, and hides our files in it from git.
  void prepare_prefix_folder() const;

  // The request of the last install or configure.
  [[nodiscard]] std::optional<LastUse> last_use() const;
  void record_last_use(const LastUse& use) const;

  [[nodiscard]] std::vector<PrefixUse> uses() const;
  [[nodiscard]] Strings prefixes_of_other_projects() const;
  void record_prefix_use(const PrefixUse& use) const;
  void forget_prefix_use(const PrefixUse& use) const;
};

}  // namespace provision
