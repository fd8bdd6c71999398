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

// The server does not send the ranges that were asked for, or its file has another size.
struct RangesNotServed : Error {
  RangesNotServed() : Error("the server does not send those ranges", "", "") {}
};

// A file on its way from a server, readable while it arrives. It is kept as numbered pieces whose
// lengths are its whole state, so a killed download goes on where it stopped.
class Download : public Blob {
 public:
  static constexpr uint64_t piece_size = uint64_t{8} << 20;

  struct Order {
    std::string url;
    std::optional<uint64_t> expected_size;
    Path folder;
    ByteRanges ranges{};  // if there are any, the download is only those, joined
    // Asked before each piece but the first. While it says yes, the link is left to others.
    std::function<bool()> must_yield{};
  };

  explicit Download(Order order);
  ~Download() override;

  size_t read_at(uint64_t offset, std::span<char> into) override;
  uint64_t size() override;
  // Waits for the first reply only. 0 if that does not tell.
  uint64_t announced_size();

 private:
  void work(bool leads);
  void fetch_from(uint64_t piece, http::Connection& connection, bool leads);
  void fetch_from_ranges(uint64_t piece, http::Connection& connection, bool leads);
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
