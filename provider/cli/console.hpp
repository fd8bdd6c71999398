// Prints everything that goes to stderr: messages, progress and errors.

#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/report.hpp"
#include "base/ticker.hpp"
#include "cli/progress.hpp"

namespace provision {

class Console {
 public:
  explicit Console(report::Level threshold);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void print_error(const Error& error);
  void print_timings();

 private:
  // Prints the text, and below it the progress lines, which the next call erases.
  void print(const std::string& text, const Strings& progress_lines = {});
  void show_progress();
  [[nodiscard]] std::string label(const char* word, const char* colour) const;

  const bool terminal_;
  const bool coloured_;
  std::mutex mutex_;
  Progress progress_;
  Strings progress_lines_;
  std::optional<Ticker> ticker_;
};

}  // namespace provision
