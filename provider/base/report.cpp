#include "base/report.hpp"

#include <mutex>

#include "base/text.hpp"

namespace provision::report {
namespace {

struct Board {
  std::mutex mutex;
  std::function<void(Level, const std::string&)> listener;
  std::vector<const Task*> running;
  std::vector<Task::State> finished;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

Board& board() {
  static Board instance;
  return instance;
}

void tell(Level level, const std::string& line) {
  if (board().listener) board().listener(level, redact(line));
}

}  // namespace

void set_listener(std::function<void(Level, const std::string&)> listener) {
  board().listener = std::move(listener);
}

void detail(const std::string& line) { tell(Level::detail, line); }
void say(const std::string& line) { tell(Level::status, line); }
void warn(const std::string& line) { tell(Level::warning, line); }

double seconds_since_start() {
  const auto start = board().start;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Task::Task(std::string name, uint64_t bytes, bool is_download)
    : state_{std::move(name), bytes, is_download, seconds_since_start()} {
  const std::lock_guard guard(board().mutex);
  board().running.push_back(this);
}

Task::~Task() {
  const std::lock_guard guard(board().mutex);
  std::erase(board().running, this);
  board().finished.push_back(state());
}

Task::State Task::state() const {
  State now = state_;
  now.seconds = seconds_since_start() - now.started;
  return now;
}

std::vector<Task::State> running_tasks() {
  const std::lock_guard guard(board().mutex);
  std::vector<Task::State> states;
  for (const Task* task : board().running) states.push_back(task->state());
  return states;
}

std::vector<Task::State> finished_tasks() {
  const std::lock_guard guard(board().mutex);
  return board().finished;
}

}  // namespace provision::report
