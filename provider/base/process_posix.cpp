#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/cancellation.hpp"
#include "base/process.hpp"

namespace provision::os {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<char*> c_strings(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Strings assignments(const StringMap& variables) {
  Strings lines;
  for (const auto& [name, value] : variables) lines.push_back((name + "=").append(value));
  return lines;
}

bool must_end(Clock::time_point deadline) {
  return Clock::now() >= deadline || Cancellation::is_asked_for();
}

// Reads both pipes until they close or the deadline passes.
void collect_output(std::array<pollfd, 2> pipes, Clock::time_point deadline,
                    ProcessResult& outcome) {
  std::string buffer(size_t{64} << 10, '\0');
  while ((pipes[0].fd >= 0 || pipes[1].fd >= 0) && !must_end(deadline)) {
    if (::poll(pipes.data(), pipes.size(), 100) <= 0) continue;
    for (pollfd& pipe : pipes) {
      if (pipe.revents == 0) continue;
      const ssize_t got = ::read(pipe.fd, buffer.data(), buffer.size());
      std::string& text = &pipe == pipes.data() ? outcome.out : outcome.err;
      if (got > 0) {
        text.append(buffer, 0, static_cast<size_t>(got));
      } else {
        pipe.fd = -1;
      }
    }
  }
}

void await_exit(pid_t child, Clock::time_point deadline, ProcessResult& outcome) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (must_end(deadline)) {
      // Do not wait for it: a process that is stuck inside the GPU driver survives even SIGKILL.
      ::kill(child, SIGKILL);
      outcome.timed_out = true;
      return;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  outcome.crashed = WIFSIGNALED(status);
  outcome.status = outcome.crashed ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// Returns 0, or the errno of the step that failed. posix_spawn would do, but before glibc 2.29 it
// cannot change the child's folder.
int start_child(const Path& program, const Command& command, const StringMap& variables, int out,
                int err, pid_t& child) {
  Strings words = command.words;
  Strings lines = assignments(variables);
  const std::vector<char*> arguments = c_strings(words);
  const std::vector<char*> environment = c_strings(lines);
  std::array<int, 2> failure{};  // the child writes its errno here if exec fails
  if (::pipe2(failure.data(), O_CLOEXEC) != 0) return errno;
  child = ::fork();
  if (child == 0) {
    // After a fork, other threads' locks stay locked forever, so only system calls may follow.
    const int nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (::dup2(nothing, STDIN_FILENO) >= 0 && ::dup2(out, STDOUT_FILENO) >= 0 &&
        ::dup2(err, STDERR_FILENO) >= 0 &&
        (command.folder.empty() || ::chdir(command.folder.c_str()) == 0))
      ::execve(program.c_str(), arguments.data(), environment.data());
    const int problem = errno;
    ::_exit(::write(failure[1], &problem, sizeof problem) < 0 ? 126 : 127);
  }
  int problem = child < 0 ? errno : 0;
  ::close(failure[1]);
  if (child > 0 && ::read(failure[0], &problem, sizeof problem) > 0) ::waitpid(child, nullptr, 0);
  ::close(failure[0]);
  return problem;
}

}  // namespace

ProcessResult spawn(const Path& program, const Command& command, const StringMap& variables) {
  std::array<int, 2> out{};
  std::array<int, 2> err{};
  if (::pipe2(out.data(), O_CLOEXEC) != 0 || ::pipe2(err.data(), O_CLOEXEC) != 0) {
    throw fs::filesystem_error("cannot start", program, {errno, std::generic_category()});
  }
  pid_t child = 0;
  const int problem = start_child(program, command, variables, out[1], err[1], child);
  ::close(out[1]);
  ::close(err[1]);

  ProcessResult outcome;
  if (problem == 0) {
    const auto deadline =
        command.limit.count() == 0 ? Clock::time_point::max() : Clock::now() + command.limit;
    collect_output({{{out[0], POLLIN, 0}, {err[0], POLLIN, 0}}}, deadline, outcome);
    await_exit(child, deadline, outcome);
  } else {
    outcome.status = 127;
    outcome.err = program.string() + ": " + std::generic_category().message(problem);
  }
  ::close(out[0]);
  ::close(err[0]);
  return outcome;
}

int run_on_terminal(const Path& program, const Command& command, const StringMap& variables) {
  Strings words = command.words;
  Strings lines = assignments(variables);
  pid_t child = 0;
  int problem = ::posix_spawn(&child, program.c_str(), nullptr, nullptr, c_strings(words).data(),
                              c_strings(lines).data());
  if (problem == ENOEXEC) {
    // It is a script without a #! line. A shell would run it itself, so do the same.
    words.front() = program.string();
    words.insert(words.begin(), "/bin/sh");
    problem = ::posix_spawn(&child, "/bin/sh", nullptr, nullptr, c_strings(words).data(),
                            c_strings(lines).data());
  }
  if (problem != 0)
    throw fs::filesystem_error("cannot run", program, {problem, std::generic_category()});
  int status = 0;
  if (::waitpid(child, &status, 0) < 0)
    throw fs::filesystem_error("cannot wait for", program, {errno, std::generic_category()});
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int replace_process(const Path& program, const Command& command, const StringMap& variables) {
  Strings words = command.words;
  Strings lines = assignments(variables);
  ::execve(program.c_str(), c_strings(words).data(), c_strings(lines).data());
  throw fs::filesystem_error("cannot run", program, {errno, std::generic_category()});
}

}  // namespace provision::os
