#include "cli/progress.hpp"

#include <fmt/format.h>

namespace provision {
namespace {

using DownloadStage = report::Download::Stage;

constexpr uint64_t smallest_archive_with_a_bar = uint64_t{8} << 20;
constexpr size_t bar_width = 24;
constexpr size_t name_width = 20;
constexpr double seconds_of_rate = 8;
// A log gets a line for every 10%, at least every 30 seconds while data arrives, and for each slow
// step.
constexpr int percent_between_log_lines = 10;
constexpr double fewest_seconds_between_log_lines = 2;
constexpr double most_seconds_between_log_lines = 30;
constexpr double seconds_of_a_slow_step = 3;

std::string human_time(double seconds) {
  const auto whole = static_cast<uint64_t>(seconds) + 1;
  return whole < 90 ? fmt::format("{} s", whole) : fmt::format("{} min", (whole + 30) / 60);
}

std::string bar_line(const report::Download& download) {
  const std::string filled(download.arrived * bar_width / download.size, '#');
  return fmt::format("  {:<{}.{}} [{:-<{}}] {} of {}", download.name, name_width, name_width,
                     filled, bar_width, download.arrived == 0 ? "0" : human_size(download.arrived),
                     human_size(download.size));
}

}  // namespace

void Progress::update(std::vector<report::Download> downloads,
                      std::vector<report::Task::State> steps, double now) {
  downloads_ = std::move(downloads);
  steps_ = std::move(steps);
  now_ = now;
  // Download tasks are already shown as downloads.
  std::erase_if(steps_, [](const auto& step) { return step.is_download; });
  arrived_ = total_ = 0;
  bool sizes_are_known = true;
  bool all_done = true;
  for (const report::Download& download : downloads_) {
    if (!download.counts_in_total) continue;
    arrived_ += download.arrived;
    total_ += download.size;
    sizes_are_known &= download.size != 0;
    all_done &= download.stage == DownloadStage::done;
  }
  if (!sizes_are_known) total_ = 0;
  if (total_ != 0)
    percent_ = std::max(percent_,
                        all_done ? 100 : std::min(99, static_cast<int>(arrived_ * 100 / total_)));

  // Restart the rate after a pause, such as for the trial compile.
  const bool is_running = std::ranges::any_of(downloads_, [](const auto& download) {
    return download.counts_in_total && download.stage == DownloadStage::running;
  });
  if (!is_running) recent_.clear();
  recent_.emplace_back(now, arrived_);
  while (recent_.size() > 2 && now - recent_.front().first > seconds_of_rate) recent_.pop_front();
  if (arrived_ == 0) logged_at_ = now;
}

std::string Progress::overall_line() const {
  std::string line = total_ == 0 ? "Downloaded " + human_size(arrived_)
                                 : fmt::format("{:3}% {} of {}", percent_, human_size(arrived_),
                                               human_size(total_));
  const auto [since, bytes_then] = recent_.front();
  if (arrived_ == bytes_then || now_ <= since) return line;
  const double rate = static_cast<double>(arrived_ - bytes_then) / (now_ - since);
  line += fmt::format(", {}/s", human_size(static_cast<uint64_t>(rate)));
  if (total_ != 0)
    line += fmt::format(", {} left", human_time(static_cast<double>(total_ - arrived_) / rate));
  return line;
}

Strings Progress::terminal_lines(size_t width) const {
  Strings lines;
  if (arrived_ != 0 && percent_ != 100) lines.push_back(overall_line());
  for (const report::Download& download : downloads_) {
    if (download.stage == DownloadStage::running && download.size >= smallest_archive_with_a_bar)
      lines.push_back(bar_line(download));
  }
  if (!steps_.empty()) lines.push_back(steps_.back().name);
  // Cut long lines, because a line that wraps could not be erased.
  for (std::string& line : lines)
    line = fmt::format("{:.{}}", line, std::max<size_t>(width, 2) - 1);
  return lines;
}

Strings Progress::take_log_lines() {
  Strings lines;
  const double waited = now_ - logged_at_;
  const bool has_advanced = percent_ >= logged_percent_ + percent_between_log_lines &&
                            waited >= fewest_seconds_between_log_lines;
  const bool has_ended = percent_ == 100 && logged_bytes_ != 0;
  if (arrived_ > logged_bytes_ || percent_ > logged_percent_) {
    if (has_advanced || has_ended || waited >= most_seconds_between_log_lines) {
      lines.push_back(overall_line());
      logged_percent_ = percent_;
      logged_bytes_ = arrived_;
      logged_at_ = now_;
    }
  }
  if (steps_.empty()) return lines;
  const report::Task::State& step = steps_.back();
  if (step.seconds >= seconds_of_a_slow_step && !contains(logged_steps_, step.name)) {
    logged_steps_.push_back(step.name);
    lines.push_back(step.name);
  }
  return lines;
}

}  // namespace provision
