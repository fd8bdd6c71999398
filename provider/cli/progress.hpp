// Formats the running downloads and steps, for a terminal or for a log.

#pragma once

#include <deque>

#include "base/downloads.hpp"
#include "base/report.hpp"
#include "base/text.hpp"

namespace provision {

class Progress {
 public:
  // `now` is in seconds, and never decreases.
  void update(std::vector<report::Download> downloads, std::vector<report::Task::State> steps,
              double now);

  // The lines to draw in place of the previous ones.
  [[nodiscard]] Strings terminal_lines(size_t width) const;
  // The log lines that are due since the last call.
  Strings take_log_lines();

 private:
  [[nodiscard]] std::string overall_line() const;

  std::vector<report::Download> downloads_;
  std::vector<report::Task::State> steps_;
  double now_ = 0;
  uint64_t arrived_ = 0;
  uint64_t total_ = 0;  // 0 if a size is not known
  int percent_ = 0;
  std::deque<std::pair<double, uint64_t>> recent_;  // for the rate

  int logged_percent_ = 0;
  uint64_t logged_bytes_ = 0;
  double logged_at_ = 0;
  Strings logged_steps_;
};

}  // namespace provision
