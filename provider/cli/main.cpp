#include <clocale>
#include <cstdio>

#include "cli/console.hpp"
#include "cli/parse.hpp"
#include "host/msvc_environment.hpp"

namespace provision {
namespace {

// Converts the current exception to an Error. This is the only place that does so.
Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const fs::filesystem_error& problem) {
    const std::string action = text_after(problem.what(), "filesystem error: ", ":");
    const bool full = problem.code() == std::errc::no_space_on_device ||
                      has_text(problem.code().message(), "quota");
    return {trim(action + " " + problem.path1().string()), problem.code().message(),
            full ? "free some disk space (`cuda-provision gc` may help), or set "
                   "CUDA_PROVISION_CACHE or PREFIX to a larger disk"
                 : "check that path and its permissions"};
  } catch (const std::exception& problem) {
    return {"cuda-provision met something it did not expect", problem.what(),
            "please report this, with the output of --verbose"};
  }
}

CommandOutput failure_output(Console& console) {
  const Error error = current_error();
  console.print_error(error);
  return {{{"error",
            {{"what", redact(error.what())},
             {"cause", redact(error.cause)},
             {"hint", redact(error.hint)}}}},
          "",
          error.kind == Error::Kind::usage ? 2 : 1};
}

CommandOutput run_command_line(const Strings& words, Arguments& arguments) {
  std::function<CommandOutput()> command;
  try {
    command = parse_command_line(words, arguments);
  } catch (...) {
    arguments.json = contains(words, "--json");
    Console console(report::Level::warning);
    return failure_output(console);
  }
  Console console(arguments.verbose ? report::Level::detail
                  : arguments.quiet ? report::Level::warning
                                    : report::Level::status);
  try {
    CommandOutput answer = command();
    if (arguments.timings) console.print_timings();
    return answer;
  } catch (...) {
    return failure_output(console);
  }
}

}  // namespace
}  // namespace provision

// There are no signal handlers, because the next run can continue from any state on disk.
int main(int argc, char** argv) try {
  using namespace provision;
  // libarchive converts file names to this locale
  std::setlocale(LC_CTYPE, os::windows ? ".UTF8" : "C.UTF-8");
  const Strings words(argv + 1, argv + argc);
  if (words == Strings{probe_command}) return run_probe_child();
  if (words == Strings{print_environment_command})
    return std::fputs(dump_json(os::environment()).c_str(), stdout) < 0 ? 1 : 0;
  Arguments arguments;
  const CommandOutput answer = run_command_line(words, arguments);
  const std::string output =
      arguments.json && !answer.json.is_null() ? dump_json(answer.json) : answer.text;
  const bool written = std::fputs(output.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
  return written ? answer.status : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "error: %s\n", problem.what());
  return 1;
}
