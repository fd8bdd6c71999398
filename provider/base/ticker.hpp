// A periodic callback on a background thread.

#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>

namespace provision {

// Calls `tick` on a thread of its own, once a period, for as long as it lives.
class Ticker {
 public:
  Ticker(std::chrono::milliseconds period, std::function<void()> tick)
      : thread_([period, tick = std::move(tick), stopped = stop_.get_future()] {
          while (stopped.wait_for(period) == std::future_status::timeout) tick();
        }) {}
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() {
    stop_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> stop_;
  std::thread thread_;
};

}  // namespace provision
