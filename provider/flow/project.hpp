#pragma once

// Where a project, its lock and its prefixes are, and what it remembers of them. Its record is in
// the prefix folder, which other projects may share.

#include <optional>

#include "source/request.hpp"
#include "store/store.hpp"

namespace provision {

// The places as the user or a module gave them. Empty means the default.
struct ProjectPaths {
  enum class Lookup {
    as_given,    // a module names all that it wants
    remembered,  // what is not given is as the project last used it
    enclosing,   // and the project may be a folder further up
  };

  Path project;
  Path prefix_folder;
  Path lock_file;
  Path build_folder;  // takes the prefixes when the project is read-only
  Lookup lookup = Lookup::remembered;
  bool names_version = false;  // the command has --cuda
};

// That a project has a prefix, and through which lock.
struct PrefixUse {
  std::string prefix;  // its folder's name
  Path lock_file;
  bool is_covered = false;  // the lock has a larger pin, and no entry for this one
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

  // Creates the folder for the prefixes, and keeps what is ours in it out of git.
  void prepare_prefix_folder() const;

  // What the last install or configure was for.
  [[nodiscard]] std::optional<LastUse> last_use() const;
  void remember(const LastUse& use) const;

  [[nodiscard]] std::vector<PrefixUse> uses() const;
  [[nodiscard]] Strings prefixes_of_other_projects() const;
  void note_use(const PrefixUse& use) const;
  void forget_use(const PrefixUse& use) const;
};

}  // namespace provision
