#include "cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/os.hpp"

namespace provision {

Console::Console(report::Level threshold)
    : terminal_(os::stderr_is_terminal() && os::env("TERM") != "dumb" && os::env("CI").empty()),
      coloured_(terminal_ && os::env("NO_COLOR").empty()) {
  report::set_listener([this, threshold](report::Level level, const std::string& line) {
    if (level >= threshold)
      print((level == report::Level::warning ? label("warning:", "33") + " " : "") + line + "\n");
  });
  if (threshold != report::Level::warning)
    ticker_.emplace(std::chrono::milliseconds(200), [this] { show_progress(); });
}

Console::~Console() {
  const bool showed_progress = ticker_.has_value();
  ticker_.reset();
  if (showed_progress && !terminal_) show_progress();
  report::set_listener({});
  print("");
}

std::string Console::label(const char* word, const char* colour) const {
  return coloured_ ? fmt::format("\x1b[1;{}m{}\x1b[0m", colour, word) : word;
}

void Console::print(const std::string& text, const Strings& progress_lines) {
  const std::lock_guard held(mutex_);
  if (text.empty() && progress_lines == progress_lines_) return;
  // Move up to the first progress line, and clear the screen from there.
  std::string output =
      progress_lines_.empty() ? "" : fmt::format("\r\x1b[{}A\x1b[J", progress_lines_.size());
  output += text;
  for (const std::string& line : progress_lines) output += line + "\n";
  std::fputs(output.c_str(), stderr);
  std::fflush(stderr);
  progress_lines_ = progress_lines;
}

void Console::show_progress() {
  progress_.update(report::downloads(), report::running_tasks(), report::seconds_since_start());
  if (terminal_) return print("", progress_.terminal_lines(os::terminal_width()));
  for (const std::string& line : progress_.take_log_lines()) print(line + "\n");
}

void Console::print_error(const Error& error) {
  ticker_.reset();
  std::string text = label("error:", "31") + " " + error.what() + "\n";
  if (!error.cause.empty())
    text += "  cause: " + replace_all(error.cause, "\n", "\n         ") + "\n";
  if (!error.hint.empty()) text += "  hint: " + replace_all(error.hint, "\n", "\n        ") + "\n";
  print(redact(text));
}

void Console::print_timings() {
  std::vector<report::Task::State> tasks = report::finished_tasks();
  std::ranges::sort(tasks, [](const auto& a, const auto& b) { return a.started < b.started; });
  std::string text = "   start     took\n";
  for (const report::Task::State& task : tasks) {
    text += fmt::format("{:7.3f}s {:7.3f}s  {}{}\n", task.started, task.seconds, task.name,
                        task.bytes == 0 ? "" : " (" + human_size(task.bytes) + ")");
  }
  print(text + fmt::format("{:16.3f}s  in all\n", report::seconds_since_start()));
}

}  // namespace provision
