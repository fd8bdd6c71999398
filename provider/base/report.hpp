// Messages and timed tasks that any part of the program can report. cli/console.hpp displays them.

#pragma once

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
  explicit Task(std::string name, uint64_t bytes = 0, bool is_download = false);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  struct State {
    std::string name;
    uint64_t bytes = 0;
    bool is_download = false;
    double started = 0;  // seconds since the program began
    double seconds = 0;
  };

  [[nodiscard]] State state() const;

 private:
  State state_;
};

std::vector<Task::State> running_tasks();
std::vector<Task::State> finished_tasks();
double seconds_since_start();

}  // namespace provision::report
