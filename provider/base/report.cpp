#include "base/report.hpp"

#include <mutex>

#include "base/text.hpp"

namespace provision::report {
namespace {

struct ReportState {
  std::mutex mutex;
  std::function<void(Level, const std::string&)> listener;
  std::vector<const Task*> running;
  std::vector<Task::State> finished;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

ReportState& report_state() {
  static ReportState instance;
  return instance;
}

void tell(Level level, const std::string& line) {
  if (report_state().listener) report_state().listener(level, redact(line));
}

}  // namespace

void set_listener(std::function<void(Level, const std::string&)> listener) {
  report_state().listener = std::move(listener);
}

void detail(const std::string& line) { tell(Level::detail, line); }
void say(const std::string& line) { tell(Level::status, line); }
void warn(const std::string& line) { tell(Level::warning, line); }

double seconds_since_start() {
  const auto start = report_state().start;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Task::Task(std::string name, uint64_t bytes, bool is_download)
    : state_{std::move(name), bytes, is_download, seconds_since_start()} {
  const std::lock_guard held(report_state().mutex);
  report_state().running.push_back(this);
}

Task::~Task() {
  const std::lock_guard held(report_state().mutex);
  std::erase(report_state().running, this);
  report_state().finished.push_back(state());
}

Task::State Task::state() const {
  State now = state_;
  now.seconds = seconds_since_start() - now.started;
  return now;
}

std::vector<Task::State> running_tasks() {
  const std::lock_guard held(report_state().mutex);
  std::vector<Task::State> states;
  for (const Task* task : report_state().running) states.push_back(task->state());
  return states;
}

std::vector<Task::State> finished_tasks() {
  const std::lock_guard held(report_state().mutex);
  return report_state().finished;
}

}  // namespace provision::report
