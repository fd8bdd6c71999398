#pragma once

#include <chrono>
#include <string>

#include "base/os.hpp"

namespace provision {

// No shell is involved: each word reaches the program as it is.
struct Command {
  Strings words;
  StringMap env{};  // changes to our environment; an empty value unsets
  Path folder{};
  std::chrono::seconds limit{0};  // none when zero
};

struct Outcome {
  int status = 0;
  bool crashed = false;
  bool timed_out = false;
  std::string out;
  std::string err;

  [[nodiscard]] bool ok() const { return status == 0 && !crashed && !timed_out; }
  // The end of what it printed, without passwords, for the cause of an error.
  [[nodiscard]] std::string complaint() const;
};

// A program that cannot be started gives status 127.
Outcome run(const Command& command);

// Runs the command on our own terminal and returns its status; on POSIX it replaces this process.
int hand_over(const Command& command);

// The same, but this process goes on afterwards.
int run_attached(const Command& command);

// Empty when there is none. A name with a folder in it is only made absolute.
Path find_program(const std::string& name, const std::string& search_path = os::env("PATH"));

namespace os {
Outcome spawn(const Path& program, const Command& command, const StringMap& variables);
int run_on_terminal(const Path& program, const Command& command, const StringMap& variables);
int replace_process(const Path& program, const Command& command, const StringMap& variables);
}  // namespace os

}  // namespace provision
