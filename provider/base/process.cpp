#include "base/process.hpp"

#include <fmt/format.h>

#include "base/cancellation.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

StringMap child_environment(const Command& command) {
  StringMap variables = os::environment();
  for (const auto& [name, value] : command.env) {
    variables.erase(name);
    if (!value.empty()) variables[name] = value;
  }
  return variables;
}

Path program_of(const Command& command) {
  const auto path = command.env.find("PATH");
  return find_program(command.words.at(0),
                      path == command.env.end() ? os::env("PATH") : path->second);
}

Path required_program_of(const Command& command) {
  Path program = program_of(command);
  if (program.empty()) {
    throw Error("cannot run " + command.words[0], "there is no such program",
                "check its name, or give its path");
  }
  return program;
}

}  // namespace

std::string ProcessResult::error_text() const {
  if (timed_out) return "it did not finish in time";
  const std::string said = redact(last_lines(trim(err).empty() ? out : err, 8));
  if (crashed) return trim(fmt::format("it crashed ({})\n{}", status, said));
  return said.empty() ? fmt::format("it exited with status {}", status) : said;
}

ProcessResult run(const Command& command) {
  report::detail("running " + join(command.words, " "));
  const Path program = program_of(command);
  if (program.empty()) {
    return {.status = 127, .out = {}, .err = command.words[0] + ": no such program"};
  }
  ProcessResult outcome = os::spawn(program, command, child_environment(command));
  Cancellation::throw_if_asked_for();
  return outcome;
}

int exec_process(const Command& command) {
  return os::replace_process(required_program_of(command), command, child_environment(command));
}

int run_attached(const Command& command) {
  return os::run_on_terminal(required_program_of(command), command, child_environment(command));
}

Path find_program(const std::string& name, const std::string& search_path) {
  const Strings folders =
      Path(name).has_parent_path() ? Strings{"."} : split(search_path, os::path_separator);
  for (const std::string& folder : folders) {
    for (const std::string& spelling : {name + os::program_suffix, name}) {
      const Path file = fs::absolute(Path(folder) / spelling);
      std::error_code unreadable;
      const fs::file_status status = fs::status(file, unreadable);
      const bool runs =
          os::windows || (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
      if (fs::is_regular_file(status) && runs)
        return has_text(file.string(), "/../") ? fs::canonical(file.parent_path()) / file.filename()
                                               : file.lexically_normal();
    }
  }
  return {};
}

}  // namespace provision
