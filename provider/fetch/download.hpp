// Downloads one file, with several connections if it is large. It can be read while it arrives.

#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "base/byte_ranges.hpp"
#include "base/http.hpp"

namespace provision {

// Thrown when the server ignores the requested ranges, or its file has an unexpected size.
struct RangesNotServed : Error {
  RangesNotServed() : Error("the server does not send those ranges", "", "") {}
};

// The data is stored in numbered piece files. Their lengths are the only state, so a killed
// download resumes where it stopped.
class Download : public Blob {
 public:
  static constexpr uint64_t piece_size = uint64_t{8} << 20;

  struct Options {
    std::string url;
    std::optional<uint64_t> expected_size;
    Path folder;
    ByteRanges ranges{};  // if not empty, only these are downloaded, back to back
    // Called before each piece but the first. The download pauses while it returns true.
    std::function<bool()> must_yield{};
  };

  explicit Download(Options options);
  ~Download() override;

  size_t read_at(uint64_t offset, std::span<char> into) override;
  uint64_t size() override;
  // The size from the server's first reply, or 0 if that does not give one.
  uint64_t announced_size();

 private:
  void work(bool leads);
  void fetch_from(uint64_t piece, http::Connection& connection, bool leads);
  void fetch_from_ranges(uint64_t piece, http::Connection& connection, bool leads);
  [[nodiscard]] bool is_believable_end(uint64_t position, uint64_t previous_end) const;
  [[nodiscard]] bool is_stopping() const;
  void on_head(const http::Head& head, bool leads);
  void store(uint64_t offset, std::string_view bytes);
  std::optional<uint64_t> claim_piece();
  [[nodiscard]] bool piece_is_whole(uint64_t piece) const;
  [[nodiscard]] uint64_t bytes_in(uint64_t piece) const;
  [[nodiscard]] uint64_t first_missing_byte(uint64_t piece) const;

  const std::string url_;
  const Path folder_;
  const uint64_t size_limit_;
  const ByteRanges ranges_;
  const std::function<bool()> must_yield_;

  std::mutex mutex_;
  bool in_parallel_;
  std::condition_variable changed_;
  std::map<uint64_t, uint64_t> lengths_;
  std::set<uint64_t> claimed_;
  std::optional<uint64_t> total_;
  bool total_is_confirmed_ = false;
  bool has_reply_ = false;
  std::exception_ptr failure_;
  std::atomic<uint64_t> received_{0};
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> helpers_;
  std::thread leader_;
};

}  // namespace provision
