// Finds and runs other programs.

#pragma once

#include <chrono>
#include <string>

#include "base/os.hpp"

namespace provision {

// A program and its arguments. No shell is involved, so nothing needs quoting.
struct Command {
  Strings words;
  StringMap env{};  // changes to our environment; an empty value unsets
  Path folder{};
  std::chrono::seconds limit{0};  // no time limit when zero
};

struct ProcessResult {
  int status = 0;
  bool crashed = false;
  bool timed_out = false;
  std::string out;
  std::string err;

  [[nodiscard]] bool ok() const { return status == 0 && !crashed && !timed_out; }
  // The last lines that it printed, with passwords removed, for use as the cause of an error.
  [[nodiscard]] std::string error_text() const;
};

// Runs the command and captures its output. A program that cannot be started gives status 127.
ProcessResult run(const Command& command);

// Runs the command with our own stdin, stdout and stderr, and returns its status. On POSIX it
// replaces this process.
int exec_process(const Command& command);

// Like exec_process, but always returns.
int run_attached(const Command& command);

// Searches PATH, and returns an empty path if there is no such program. A name that contains a
// folder is only made absolute.
Path find_program(const std::string& name, const std::string& search_path = os::env("PATH"));

namespace os {
ProcessResult spawn(const Path& program, const Command& command, const StringMap& variables);
int run_on_terminal(const Path& program, const Command& command, const StringMap& variables);
int replace_process(const Path& program, const Command& command, const StringMap& variables);
}  // namespace os

}  // namespace provision
