// Declares the commands. Each has a file of its own in this folder.

#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "flow/workspace.hpp"
#include "host/msvc.hpp"

namespace provision {

// The command line and the settings from the environment, as typed.
struct Arguments {
  Settings settings;

  std::string cuda;
  StringMap product_versions;  // from flags such as --cudnn
  Strings components;
  Strings platforms;
  Strings archives;
  Strings architectures;
  std::string host_compiler;
  std::string project_compiler;
  std::string cuda_compiler;
  MsvcLimits msvc_limits;
  Strings definitions;  // NAME=VALUE
  Path definitions_file;
  std::string smoke;
  std::string use;

  bool json = false;
  bool quiet = false;
  bool verbose = false;
  bool timings = false;

  std::string caller;  // cmake or meson, when a module runs the command
  std::string target;  // the module's, as system/processor
  std::string root;
  std::string shell;
  std::string build_system;
  Path folder;
  Strings command;
  Strings paths;
  int skip_status = 0;
  bool update = false;
  bool prune = false;
  bool available = false;
  bool unset = false;
  bool repair = false;
  bool dry_run = false;
  bool prefixes = false;
  bool user_files = false;
  bool micromamba = false;
  bool clangd = false;
  bool reports_unpinned = false;
};

// A command's output for stdout, both as JSON and as text, and its exit status.
struct CommandOutput {
  Json json;
  std::string text;
  int status = 0;
};

CommandOutput install_command(const Arguments& arguments);
CommandOutput lock_command(const Arguments& arguments);
CommandOutput smoke_command(const Arguments& arguments);
CommandOutput doctor_command(const Arguments& arguments);
CommandOutput list_command(const Arguments& arguments);
CommandOutput env_command(const Arguments& arguments);
CommandOutput exec_command(const Arguments& arguments);
CommandOutput verify_command(const Arguments& arguments);
CommandOutput audit_command(const Arguments& arguments);
CommandOutput repair_command(const Arguments& arguments);
CommandOutput mirror_command(const Arguments& arguments);
CommandOutput gc_command(const Arguments& arguments);
CommandOutput init_command(const Arguments& arguments);

// Each command's name and flags, for completions.
using CommandFlags = std::map<std::string, Strings>;
CommandOutput completions_command(const std::string& shell, const CommandFlags& commands);

}  // namespace provision
