#pragma once

// What the stages tell the user. cli/ decides how it looks.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace provision::report {

enum class Level { detail, status, warning };

void set_listener(std::function<void(Level, const std::string&)> listener);
void detail(const std::string& line);
void say(const std::string& line);
void warn(const std::string& line);

// A piece of work that is shown while it runs and timed when it ends.
class Task {
 public:
  explicit Task(std::string name, uint64_t total_bytes = 0);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  struct State {
    std::string name;
    uint64_t done = 0;
    uint64_t total = 0;
    double started = 0;  // seconds since the program began
    double seconds = 0;
  };

  void reach(uint64_t bytes) { done_ = bytes; }
  [[nodiscard]] State state() const;

 private:
  std::string name_;
  uint64_t total_;
  std::atomic<uint64_t> done_{0};
  double started_;
};

std::vector<Task::State> running_tasks();
std::vector<Task::State> finished_tasks();
double seconds_since_start();

}  // namespace provision::report
