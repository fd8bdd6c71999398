#include <windows.h>

#include <memory>
#include <mutex>

#include "base/cancellation.hpp"
#include "base/process.hpp"

namespace provision::os {
namespace {

// Quotes the words as the C runtime expects: backslashes are special only in front of a quote.
std::wstring command_line(const Strings& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    // Quote only where needed. cmd and Microsoft's tools do not recognise a quoted "/c" as an
    // option.
    if (!word.empty() && word.find_first_of(" \t\n\"&|<>^()*?") == std::string::npos) {
      line += word;
      continue;
    }
    line += '"';
    size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return Path(line).native();
}

// Returns null, with the reason in GetLastError, if it cannot be started.
HANDLE start_process(const Path& program, const Command& command, const StringMap& variables,
                     STARTUPINFOW startup) {
  std::wstring block;
  for (const auto& [name, value] : variables)
    block.append(Path((name + "=").append(value)).native()) += L'\0';
  block += L'\0';
  std::wstring line = command_line(command.words);
  startup.cb = sizeof startup;
  PROCESS_INFORMATION process{};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT, block.data(),
                     command.folder.empty() ? nullptr : command.folder.c_str(), &startup,
                     &process) == 0) {
    return nullptr;
  }
  CloseHandle(process.hThread);
  return process.hProcess;
}

// Reads what is there without waiting for the pipe to close. A process that the program left behind
// may keep it open forever.
void read_available(HANDLE pipe, std::string& text) {
  DWORD size = 0;
  if (PeekNamedPipe(pipe, nullptr, 0, nullptr, &size, nullptr) == 0 || size == 0) return;
  std::string bytes(size, '\0');
  if (ReadFile(pipe, bytes.data(), size, &size, nullptr) != 0) text.append(bytes, 0, size);
}

DWORD take_exit_code(HANDLE process) {
  DWORD code = 0;
  GetExitCodeProcess(process, &code);
  CloseHandle(process);
  return code;
}

}  // namespace

ProcessResult spawn(const Path& program, const Command& command, const StringMap& variables) {
  // A child inherits every inheritable handle, so no other child may start while these pipes are
  // open.
  static std::mutex starting;
  std::unique_lock lock(starting);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  STARTUPINFOW startup{};
  HANDLE out = nullptr;
  HANDLE err = nullptr;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                  &inherited, OPEN_EXISTING, 0, nullptr);
  constexpr DWORD pipe_size = 1 << 20;
  CreatePipe(&out, &startup.hStdOutput, &inherited, pipe_size);
  CreatePipe(&err, &startup.hStdError, &inherited, pipe_size);
  for (HANDLE ours : {out, err}) SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0);
  HANDLE process = start_process(program, command, variables, startup);
  const auto problem = static_cast<int>(GetLastError());
  for (HANDLE theirs : {startup.hStdInput, startup.hStdOutput, startup.hStdError})
    CloseHandle(theirs);
  lock.unlock();

  const std::unique_ptr<void, decltype(&CloseHandle)> out_owner(out, CloseHandle);
  const std::unique_ptr<void, decltype(&CloseHandle)> err_owner(err, CloseHandle);
  if (process == nullptr)
    return {.status = 127,
            .out = {},
            .err = program.string() + ": " + std::system_category().message(problem)};
  ProcessResult outcome;
  const auto deadline = std::chrono::steady_clock::now() + command.limit;
  for (bool is_running = true; is_running && !outcome.timed_out;) {
    is_running = WaitForSingleObject(process, 10) == WAIT_TIMEOUT;
    read_available(out, outcome.out);
    read_available(err, outcome.err);
    outcome.timed_out =
        is_running &&
        (Cancellation::is_asked_for() ||
         (command.limit.count() != 0 && std::chrono::steady_clock::now() >= deadline));
  }
  if (outcome.timed_out) TerminateProcess(process, 1);
  const DWORD code = take_exit_code(process);
  outcome.status = static_cast<int>(code);
  outcome.crashed = code >= 0xC0000000;
  return outcome;
}

int run_on_terminal(const Path& program, const Command& command, const StringMap& variables) {
  HANDLE process = start_process(program, command, variables, {});
  if (process == nullptr)
    throw fs::filesystem_error("cannot run", program,
                               {static_cast<int>(GetLastError()), std::system_category()});
  WaitForSingleObject(process, INFINITE);
  return static_cast<int>(take_exit_code(process));
}

int replace_process(const Path& program, const Command& command, const StringMap& variables) {
  return run_on_terminal(program, command, variables);
}

}  // namespace provision::os
