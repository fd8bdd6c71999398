// Lets a command that has failed stop its background work. Every long wait and every long loop
// checks for a cancellation.

#pragma once

#include <atomic>

#include "base/error.hpp"

namespace provision {

// All work is cancelled for as long as an object of this class exists.
class Cancellation {
 public:
  Cancellation() { is_active() = true; }
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;
  ~Cancellation() { is_active() = false; }

  static bool is_asked_for() { return is_active(); }
  static void throw_if_asked_for() {
    if (is_active()) throw Error("the work was cancelled", "", "");
  }

 private:
  static std::atomic<bool>& is_active() {
    static std::atomic<bool> active{false};
    return active;
  }
};

}  // namespace provision
