#include "cli/progress.hpp"

#include "support.hpp"

namespace provision {
namespace {

constexpr uint64_t mebibyte = uint64_t{1} << 20;

report::Download running(const std::string& name, uint64_t arrived, uint64_t size) {
  return {name, name, size * mebibyte, true, arrived * mebibyte, report::Download::Stage::running};
}

TEST(Progress, HasOneOverallLineAndABarForEachLargeArchive) {
  Progress progress;
  progress.update({running("cudnn", 0, 96), running("small", 0, 4)}, {}, 0);
  progress.update({running("cudnn", 48, 96), running("small", 2, 4)}, {{"Trying gcc"}}, 5);
  EXPECT_EQ(progress.terminal_lines(100),
            (Strings{" 50% 50.0 MiB of 100.0 MiB, 10.0 MiB/s, 6 s left",
                     "  cudnn                [############------------] 48.0 MiB of 96.0 MiB",
                     "Trying gcc"}));
  for (const std::string& line : progress.terminal_lines(20)) EXPECT_LT(line.size(), 20U);
}

TEST(Progress, LogsOnlyNewsAndItsPercentageOnlyGrows) {
  Progress progress;
  Strings log;
  for (uint64_t tick = 0; tick <= 3000; ++tick) {
    // It stands still in the middle, and a compiler and a late archive turn up.
    const uint64_t arrived = tick < 500 ? tick : tick < 2500 ? 500 : tick - 2000;
    std::vector<report::Download> downloads{running("cudnn", arrived, 1000)};
    if (tick > 600) downloads.push_back({"gcc", "gcc", 50 * mebibyte, false});
    if (tick > 2600) downloads.push_back(running("late", 0, 500));
    progress.update(downloads, {{"Asking conda", 0, false, 0, static_cast<double>(tick) / 5}},
                    static_cast<double>(tick) / 5);
    append(log, progress.take_log_lines());
  }
  EXPECT_EQ(std::erase(log, "Asking conda"), 1U);
  ASSERT_THAT(log.size(), testing::AllOf(testing::Ge(6U), testing::Le(12U))) << join(log, "\n");
  for (size_t at = 1; at < log.size(); ++at) EXPECT_GE(std::stoi(log[at]), std::stoi(log[at - 1]));
  EXPECT_THAT(log.front(), HasSubstr(" 10% 100.0 MiB of 1000.0 MiB, 5.0 MiB/s, 3 min left"));
}

}  // namespace
}  // namespace provision
