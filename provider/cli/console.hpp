#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/report.hpp"
#include "base/ticker.hpp"

namespace provision {

// Everything on stderr: messages, progress and errors.
class Console {
 public:
  explicit Console(report::Level threshold);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void print_error(const Error& error);
  void print_timings();

 private:
  void print(const std::string& text);
  void show_progress();
  [[nodiscard]] std::string label(const char* word, const char* colour) const;

  const bool terminal_;
  const bool coloured_;
  std::mutex mutex_;
  bool bar_shown_ = false;
  double last_line_at_ = 0;
  std::optional<Ticker> ticker_;
};

}  // namespace provision
