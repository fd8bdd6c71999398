#include "fetch/download.hpp"

#include <fmt/format.h>

#include "base/cancellation.hpp"
#include "base/files.hpp"

namespace provision {
namespace {

constexpr uint64_t parallel_download_from = uint64_t{64} << 20;
constexpr uint64_t largest_download = uint64_t{32} << 30;
constexpr int download_connections = 4;

}  // namespace

Download::Download(Options options)
    : url_(std::move(options.url)),
      folder_(std::move(options.folder)),
      // Leave room to read a replaced file to its end, so that the error can show its hash.
      size_limit_(options.expected_size ? *options.expected_size * 2 + parallel_download_from
                                        : largest_download),
      ranges_(std::move(options.ranges)),
      must_yield_(std::move(options.must_yield)),
      in_parallel_(!options.expected_size || *options.expected_size > parallel_download_from),
      total_(ranges_.empty() ? options.expected_size : bytes_in_all(ranges_)) {
  make_folders(folder_);
  for (uint64_t piece = 0, left = list_folder(folder_).size();
       left > 0 && piece * piece_size < size_limit_; ++piece) {
    const os::FileInfo info = os::info(folder_ / std::to_string(piece));
    if (info.kind != os::FileInfo::Kind::file) continue;
    lengths_[piece] = std::min(info.size, piece_size);
    --left;
  }
  leader_ = std::thread([this] { work(true); });
}

Download::~Download() {
  stopping_ = true;
  leader_.join();
  for (std::thread& helper : helpers_) helper.join();
}

uint64_t Download::bytes_in(uint64_t piece) const {
  const auto found = lengths_.find(piece);
  return found == lengths_.end() ? 0 : found->second;
}

bool Download::piece_is_whole(uint64_t piece) const {
  return bytes_in(piece) == piece_size ||
         (total_ && piece * piece_size + bytes_in(piece) >= *total_);
}

uint64_t Download::first_missing_byte(uint64_t piece) const {
  return piece * piece_size + bytes_in(piece);
}

std::optional<uint64_t> Download::claim_piece() {
  const std::lock_guard held(mutex_);
  for (uint64_t piece = 0; !stopping_ && (!total_ || piece * piece_size < *total_); ++piece) {
    if (!piece_is_whole(piece) && claimed_.insert(piece).second) return piece;
  }
  total_is_confirmed_ = true;
  changed_.notify_all();
  return std::nullopt;
}

void Download::work(bool leads) {
  try {
    http::Connection connection;
    for (bool is_first = leads; const auto piece = claim_piece(); is_first = false) {
      while (!is_first && must_yield_ && must_yield_() && !is_stopping())
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      ranges_.empty() ? fetch_from(*piece, connection, leads)
                      : fetch_from_ranges(*piece, connection, leads);
      Cancellation::throw_if_asked_for();
    }
  } catch (...) {
    const std::lock_guard held(mutex_);
    if (!failure_) failure_ = std::current_exception();
    stopping_ = true;
    changed_.notify_all();
  }
}

bool Download::is_stopping() const { return stopping_ || Cancellation::is_asked_for(); }

void Download::fetch_from_ranges(uint64_t piece, http::Connection& connection, bool leads) {
  http::Retry retry(url_);
  const auto stopping = [this] { return is_stopping(); };
  const uint64_t file_size = ranges_.back().until;
  while (!is_stopping()) {
    std::unique_lock lock(mutex_);
    if (piece_is_whole(piece)) return;
    const uint64_t start = first_missing_byte(piece);
    lock.unlock();
    const ByteRange range = range_in_file(ranges_, start);
    const uint64_t count = std::min(range.size(), (piece + 1) * piece_size - start);
    uint64_t got = 0;
    http::Get request{
        .url = url_, .from = range.from, .until = range.from + count, .cancelled = stopping};
    request.on_head = [&](const http::Head& head) {
      if (!head.partial || head.offset != range.from || head.total.value_or(file_size) != file_size)
        throw RangesNotServed();
      on_head({true, start, bytes_in_all(ranges_)}, leads);
    };
    request.on_data = [&](std::string_view bytes) {
      if (bytes.size() > count - got) throw RangesNotServed();
      store(start + got, bytes);
      got += bytes.size();
    };
    const auto failure = connection.get(request);
    if (is_stopping() || got == count) continue;
    if (failure && failure->range_refused) throw RangesNotServed();
    retry.after(failure.value_or(http::short_reply(range.from + got)), got, stopping);
  }
}

// A reply without a length looks the same whether it is complete or cut short. If we know no size
// either, believe its end once two replies end at the same place, or if it is an error page.
bool Download::is_believable_end(uint64_t position, uint64_t previous_end) const {
  if (total_ ? position >= *total_ : position == previous_end) return true;
  return bytes_in(0) != 0 && looks_like_web_page(read_file(folder_ / "0", 512));
}

void Download::fetch_from(uint64_t piece, http::Connection& connection, bool leads) {
  http::Retry retry(url_);
  const auto stopping = [this] { return is_stopping(); };
  uint64_t last_end = 0;
  while (!is_stopping()) {
    http::Get request{.url = url_, .cancelled = stopping};
    {
      const std::lock_guard held(mutex_);
      if (piece_is_whole(piece)) return;
      request.from = first_missing_byte(piece);
      if (in_parallel_) request.until = (piece + 1) * piece_size;
    }
    uint64_t position = request.from;
    const uint64_t before = received_;
    request.on_head = [&](const http::Head& head) {
      position = head.offset;
      on_head(head, leads);
    };
    request.on_data = [&](std::string_view bytes) {
      store(position, bytes);
      position += bytes.size();
    };
    auto failure = connection.get(request);
    if (is_stopping()) return;
    const bool ended_cleanly = !failure && (!request.until || position < *request.until);
    {
      const std::lock_guard held(mutex_);
      const bool is_the_end =
          failure ? failure->range_refused : ended_cleanly && is_believable_end(position, last_end);
      if (is_the_end && position != 0 && !total_is_confirmed_) total_ = position;
      if (piece_is_whole(piece) && (!failure || failure->retry_after.count() == 0)) return;
    }
    if (ended_cleanly) last_end = position;
    retry.after(failure.value_or(http::short_reply(position)), received_ - before, stopping);
  }
}

void Download::on_head(const http::Head& head, bool leads) {
  const std::lock_guard held(mutex_);
  if (head.total.value_or(0) > size_limit_) {
    throw Error(
        "refusing to download " + url_,
        fmt::format("the server offers {}, far more than expected", human_size(*head.total)),
        "check the mirror; if the file was replaced on purpose, run `cuda-provision lock "
        "--update`");
  }
  if (head.total) {
    total_ = head.total;
    total_is_confirmed_ = true;
  }
  has_reply_ = true;
  changed_.notify_all();
  // More connections help only with a large file, on a server that supports ranges.
  const bool is_large = total_.value_or(0) > parallel_download_from;
  if (helpers_.empty() && !(head.partial && is_large)) in_parallel_ = false;
  if (leads && in_parallel_ && helpers_.empty()) {
    for (int i = 1; i < download_connections; ++i) helpers_.emplace_back([this] { work(false); });
  }
}

// Keeps the bytes that extend a piece and drops the rest. So a server that ignores ranges only
// costs time.
void Download::store(uint64_t offset, std::string_view bytes) {
  if (offset + bytes.size() > size_limit_) {
    throw Error("refusing to download " + url_, "the server sends far more than expected",
                "check the mirror");
  }
  const std::lock_guard held(mutex_);
  while (!bytes.empty()) {
    const uint64_t piece = offset / piece_size;
    const std::string_view part = bytes.substr(0, piece_size - offset % piece_size);
    const uint64_t missing = first_missing_byte(piece);
    if (offset <= missing && missing < offset + part.size()) {
      const std::string_view fresh = part.substr(missing - offset);
      os::File(folder_ / std::to_string(piece), os::File::Mode::append).write(fresh);
      lengths_[piece] += fresh.size();
      received_ += fresh.size();
    }
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
  changed_.notify_all();
}

size_t Download::read_at(uint64_t offset, std::span<char> into) {
  const uint64_t piece = offset / piece_size;
  std::unique_lock lock(mutex_);
  const auto at_end = [&] { return total_is_confirmed_ && offset >= total_.value_or(0); };
  changed_.wait(lock, [&] { return failure_ || at_end() || offset < first_missing_byte(piece); });
  if (failure_) std::rethrow_exception(failure_);
  if (at_end()) return 0;
  const uint64_t available = first_missing_byte(piece) - offset;
  lock.unlock();
  const os::File file(folder_ / std::to_string(piece), os::File::Mode::read);
  return file.read_at(offset % piece_size, into.first(std::min<uint64_t>(into.size(), available)));
}

uint64_t Download::announced_size() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || has_reply_ || total_is_confirmed_; });
  return total_.value_or(0);
}

uint64_t Download::size() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || total_is_confirmed_; });
  if (failure_) std::rethrow_exception(failure_);
  return total_.value_or(0);
}

}  // namespace provision
