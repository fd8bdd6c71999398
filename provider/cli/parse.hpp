// Parses the command line and the CUDA_PROVISION_* environment variables.

#pragma once

#include <functional>

#include "cli/commands.hpp"

namespace provision {

// Fills `arguments` from the environment and the words, and returns the command to run. For --help
// and --version, that command only prints.
std::function<CommandOutput()> parse_command_line(const Strings& words, Arguments& arguments);

}  // namespace provision
