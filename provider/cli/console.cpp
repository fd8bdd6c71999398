#include "cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/os.hpp"

namespace provision {
namespace {

constexpr double seconds_between_progress_lines = 3;
constexpr size_t bar_width = 20;
constexpr size_t line_width = 79;

}  // namespace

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
  ticker_.reset();
  report::set_listener({});
  print("");
}

std::string Console::label(const char* word, const char* colour) const {
  return coloured_ ? fmt::format("\x1b[1;{}m{}\x1b[0m", colour, word) : word;
}

void Console::print(const std::string& text) {
  const std::lock_guard guard(mutex_);
  const std::string wipe = bar_shown_ ? "\r" + std::string(line_width, ' ') + "\r" : "";
  std::fputs((wipe + text).c_str(), stderr);
  std::fflush(stderr);
  bar_shown_ = !text.empty() && !text.ends_with('\n');
}

void Console::show_progress() {
  const std::vector<report::Task::State> tasks = report::running_tasks();
  const double now = report::seconds_since_start();
  if (tasks.empty() && terminal_) print("");
  if (tasks.empty() || (!terminal_ && now - last_line_at_ < seconds_between_progress_lines)) return;
  last_line_at_ = now;

  uint64_t done = 0;
  uint64_t total = 0;
  Strings names;
  for (const report::Task::State& task : tasks) {
    done += std::min(task.done, task.total);
    total += task.total;
    names.push_back(task.total != 0 || task.done == 0 ? task.name
                                                      : task.name + " " + human_size(task.done));
  }
  const std::string amount =
      total == 0 ? "" : fmt::format(" ({} of {})", human_size(done), human_size(total));
  if (!terminal_) return print(join(names) + amount + "\n");
  const std::string bar =
      total == 0 ? ""
                 : fmt::format("[{:<{}}] ", std::string(done * bar_width / total, '#'), bar_width);
  print(fmt::format("{:.{}}", bar + names.back() + amount, line_width));
}

void Console::print_error(const Error& error) {
  std::string text = label("error:", "31") + " " + error.what() + "\n";
  if (!error.cause.empty())
    text += "  cause: " + replace_all(error.cause, "\n", "\n         ") + "\n";
  if (!error.hint.empty()) text += "  hint: " + replace_all(error.hint, "\n", "\n        ") + "\n";
  print(redact(text));
}

void Console::print_timings() {
  std::vector<report::Task::State> tasks = report::finished_tasks();
  std::sort(tasks.begin(), tasks.end(),
            [](const auto& a, const auto& b) { return a.started < b.started; });
  std::string text = "   start     took\n";
  for (const report::Task::State& task : tasks) {
    text += fmt::format("{:7.3f}s {:7.3f}s  {}{}\n", task.started, task.seconds, task.name,
                        task.total == 0 ? "" : " (" + human_size(task.total) + ")");
  }
  print(text + fmt::format("{:16.3f}s  in all\n", report::seconds_since_start()));
}

}  // namespace provision
