// Decodes an xz file on all cores, and does not decode the blocks that the reader skips.

#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "unpack/stream.hpp"
#include "unpack/xz_blocks.hpp"

namespace provision {

// liblzma has a threaded decoder of its own, but that one cannot skip blocks.
class XzStream : public Stream {
 public:
  // `gaps` are the ranges that a partially downloaded blob lacks.
  explicit XzStream(Blob& blob, unsigned threads = os::cores(), std::vector<Gap> gaps = {});
  ~XzStream() override;

  std::string_view next() override;
  uint64_t skip(uint64_t count) override;
  std::vector<Gap> gaps() override;

 private:
  struct Job;

  void work();
  std::shared_ptr<Job> take_job(std::unique_lock<std::mutex>& scanning);
  bool await_turn(Job& job);
  uint64_t decode(Job& job);
  void note_passed_over(const Job& job);

  Blob& blob_;
  const size_t window_size_;

  std::mutex scanner_mutex_;  // taken before mutex_
  XzScanner scanner_;
  uint64_t scanned_size_ = 0;

  std::mutex mutex_;
  std::condition_variable has_output_;
  std::condition_variable has_room_;
  std::deque<std::shared_ptr<Job>> window_;
  uint64_t position_ = 0;
  std::vector<Gap> passed_over_;
  bool scanned_all_ = false;
  bool stopping_ = false;
  std::exception_ptr scan_failure_;

  std::string current_;
  std::vector<std::thread> workers_;
};

}  // namespace provision
