#pragma once

#include "flow/workspace.hpp"
#include "lock/lock_file.hpp"

namespace provision {

// A request's pin, and the lock in which it is or belongs.
struct Pinned {
  LockEntry entry;
  Path lock_file;
  bool is_new = false;  // then save_pin has yet to write it
};

enum class Pinning {
  keep,          // the lock wins
  update,        // resolve anew
  outside_lock,  // as keep, but a new pin stays inside the prefix folder
};

// `unsaved` are pins made a moment ago, whose releases this one should share.
Pinned pin_request(Workspace& workspace, const Request& request,
                   const std::vector<Path>& user_files, Pinning mode,
                   const std::vector<Pinned>& unsaved = {});
void save_pin(Workspace& workspace, const Pinned& pinned);

// The entries of the project's lock, then those that are locked inside the prefix folder.
std::vector<LockEntry> locked_entries(const Workspace& workspace);

// In a cross build, the request for the programs that run on the build machine.
std::optional<Request> tools_request(const LockEntry& target);

}  // namespace provision
