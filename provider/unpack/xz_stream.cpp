#include "unpack/xz_stream.hpp"

namespace provision {
namespace {

constexpr size_t xz_chunk_size = size_t{256} << 10;
// Limits on decoded bytes that wait for the reader: few for the block that it is reading, more for
// later blocks.
constexpr uint64_t front_block_backlog = uint64_t{4} << 20;
constexpr uint64_t ahead_block_backlog = uint64_t{32} << 20;
constexpr uint64_t look_ahead_memory_per_core = uint64_t{52} << 20;

// The memory budget for decoding ahead. All archives share it, so memory use depends only on the
// number of cores.
class LookAheadMemory {
 public:
  bool reserve(uint64_t bytes) {
    const std::lock_guard held(mutex_);
    if (bytes > free_) return false;
    free_ -= bytes;
    return true;
  }
  void release(uint64_t bytes) {
    const std::lock_guard held(mutex_);
    free_ += bytes;
  }

  // Chunks are reused, because faulting in fresh pages costs a tenth of the decoding time.
  std::string take_chunk() {
    std::string chunk;
    if (const std::lock_guard held(mutex_); !spare_.empty()) {
      chunk = std::move(spare_.back());
      spare_.pop_back();
    }
    chunk.resize(xz_chunk_size);
    return chunk;
  }
  void return_chunk(std::string chunk) {
    const std::lock_guard held(mutex_);
    if (chunk.capacity() >= xz_chunk_size) spare_.push_back(std::move(chunk));
  }

 private:
  std::mutex mutex_;
  uint64_t free_ = look_ahead_memory_per_core * os::cores();
  std::vector<std::string> spare_;
};

LookAheadMemory& look_ahead_memory() {
  static LookAheadMemory memory;
  return memory;
}

}  // namespace

struct XzStream::Job {
  Job(XzBlock its_block, uint64_t start) : block(std::move(its_block)), front_offset(start) {
    if (block.decoded_size) end = start + *block.decoded_size;
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    look_ahead_memory().release(reserved);
    for (std::string& chunk : chunks) look_ahead_memory().return_chunk(std::move(chunk));
  }

  XzBlock block;
  uint64_t front_offset;  // the position of the first waiting chunk in the decoded data
  uint64_t end = UINT64_MAX;
  std::deque<std::string> chunks;
  uint64_t decoded = 0;
  uint64_t reserved = 0;
  bool finished = false;
  bool dropped = false;
  bool was_read = false;
  std::exception_ptr failure;
};

XzStream::XzStream(Blob& blob, unsigned threads, std::vector<Gap> gaps)
    : blob_(blob), window_size_(threads + 1), scanner_(blob, std::move(gaps)) {
  for (unsigned i = 0; i < threads; ++i) workers_.emplace_back([this] { work(); });
}

XzStream::~XzStream() {
  {
    const std::lock_guard held(mutex_);
    stopping_ = true;
  }
  has_room_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

std::shared_ptr<XzStream::Job> XzStream::take_job(std::unique_lock<std::mutex>& scanning) {
  scanning.lock();
  std::unique_lock lock(mutex_);
  while (true) {
    has_room_.wait(lock,
                   [&] { return stopping_ || scanned_all_ || window_.size() < window_size_; });
    if (stopping_ || scanned_all_) return nullptr;
    lock.unlock();
    std::optional<XzBlock> block;
    std::exception_ptr failure;
    try {
      block = scanner_.next();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!block) {
      scanned_all_ = true;
      scan_failure_ = failure;
      has_output_.notify_all();
      return nullptr;
    }
    auto job = std::make_shared<Job>(*block, scanned_size_);
    scanned_size_ += block->decoded_size.value_or(0);
    if (job->end > position_) {
      window_.push_back(job);
      return job;
    }
    note_passed_over(*job);
  }
}

void XzStream::note_passed_over(const Job& job) {
  if (job.was_read) return;
  const Gap gap{{job.block.offset, job.block.end_offset.value_or(0)},
                job.block.decoded_size.value_or(0)};
  if (passed_over_.empty() || passed_over_.back().bytes.until != gap.bytes.from) {
    passed_over_.push_back(gap);
    return;
  }
  passed_over_.back().bytes.until = gap.bytes.until;
  passed_over_.back().decoded_size += gap.decoded_size;
}

std::vector<Gap> XzStream::gaps() {
  const std::lock_guard held(mutex_);
  return passed_over_;
}

// The block that the reader is in may always be decoded. A later block waits until there is memory
// for it.
bool XzStream::await_turn(Job& job) {
  const uint64_t needed =
      job.block.decoder_memory +
      std::min(job.block.decoded_size.value_or(UINT64_MAX), ahead_block_backlog);
  std::unique_lock lock(mutex_);
  while (!stopping_ && !job.dropped) {
    if (window_.front().get() != &job && look_ahead_memory().reserve(needed)) job.reserved = needed;
    if (window_.front().get() == &job || job.reserved != 0) return true;
    has_room_.wait_for(lock, std::chrono::milliseconds(5));
  }
  return false;
}

uint64_t XzStream::decode(Job& job) {
  std::string chunk;
  const uint64_t end =
      decode_xz_block(blob_, job.block, [&](size_t filled, bool last) -> std::span<char> {
        std::unique_lock lock(mutex_);
        job.decoded += filled;
        if (filled != 0) {
          chunk.resize(filled);
          job.chunks.push_back(std::move(chunk));
          has_output_.notify_all();
        }
        const uint64_t backlog = job.reserved != 0 ? ahead_block_backlog : front_block_backlog;
        has_room_.wait(lock, [&] {
          return stopping_ || job.dropped || last || job.chunks.size() * xz_chunk_size < backlog;
        });
        if (stopping_ || job.dropped || last) return {};
        chunk = look_ahead_memory().take_chunk();
        return chunk;
      });
  look_ahead_memory().return_chunk(std::move(chunk));
  return end;
}

void XzStream::work() {
  while (true) {
    std::unique_lock scanning(scanner_mutex_, std::defer_lock);
    const std::shared_ptr<Job> job = take_job(scanning);
    if (!job) return;
    // If a block does not state its size, the next block can only be found by decoding this one.
    if (job->block.end_offset) scanning.unlock();
    std::exception_ptr failure;
    try {
      const uint64_t end = await_turn(*job) ? decode(*job) : 0;
      if (scanning.owns_lock()) {
        scanner_.continue_at(end);
        scanned_size_ += job->decoded;
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard held(mutex_);
    job->finished = true;
    job->failure = failure;
    scanned_all_ |= failure && scanning.owns_lock();
    has_output_.notify_all();
  }
}

std::string_view XzStream::next() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_output_.wait(lock, [&] {
      return window_.empty() ? scanned_all_
                             : window_.front()->finished || !window_.front()->chunks.empty();
    });
    if (window_.empty()) {
      if (scan_failure_) std::rethrow_exception(scan_failure_);
      return {};
    }
    Job& job = *window_.front();
    if (job.chunks.empty()) {
      if (job.failure) std::rethrow_exception(job.failure);
      window_.pop_front();
      has_room_.notify_all();
      continue;
    }
    look_ahead_memory().return_chunk(std::move(current_));
    current_ = std::move(job.chunks.front());
    job.chunks.pop_front();
    has_room_.notify_all();
    const uint64_t start = job.front_offset;
    job.front_offset += current_.size();
    if (job.front_offset <= position_) continue;
    const std::string_view unread = std::string_view(current_).substr(position_ - start);
    position_ = job.front_offset;
    job.was_read = true;
    return unread;
  }
}

uint64_t XzStream::skip(uint64_t count) {
  if (count == 0) return 0;
  // Leave the last byte to be read, so that an archive that ends inside the skipped range is
  // noticed.
  const std::lock_guard held(mutex_);
  position_ += count - 1;
  while (!window_.empty() && window_.front()->end <= position_) {
    window_.front()->dropped = true;
    note_passed_over(*window_.front());
    window_.pop_front();
  }
  has_room_.notify_all();
  return count - 1;
}

}  // namespace provision
