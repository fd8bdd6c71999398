// Runs a numbered list of jobs on several threads.

#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace provision {

// Starts the jobs in order on up to `workers` threads. After a failure no new job starts, and the
// error is thrown once the running ones have ended.
inline void run_parallel(size_t jobs, size_t workers, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next{0};
  const auto work = [&] {
    try {
      for (size_t index = next++; index < jobs; index = next++) job(index);
    } catch (...) {
      next = jobs;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min(jobs, workers); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace provision
