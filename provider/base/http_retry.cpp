#include <fmt/format.h>

#include <thread>

#include "base/http.hpp"
#include "base/report.hpp"

namespace provision::http {
namespace {

constexpr std::chrono::milliseconds first_pause{200};
constexpr std::chrono::minutes longest_pause{10};

}  // namespace

Failure short_reply(uint64_t bytes) {
  return {Error::Kind::unavailable,
          bytes == 0 ? "the server's reply is empty"
                     : "the server ends its reply early, after " + human_size(bytes),
          "try again later; if it goes on, check the mirror or the proxy", 3};
}

void Retry::after(const Failure& failure, uint64_t new_bytes,
                  const std::function<bool()>& cancelled) {
  const bool progressed = new_bytes > failure.negligible_bytes;
  attempts_without_progress_ = progressed ? 0 : attempts_without_progress_ + 1;
  const bool asks_too_much = failure.retry_after > longest_pause;
  if (failure.attempts == 1 || attempts_without_progress_ >= failure.attempts || asks_too_much) {
    const std::string wait =
        fmt::format(", and asks for a wait of {} s", failure.retry_after.count());
    throw Error(failure.kind, "cannot download " + url_,
                failure.cause + (asks_too_much ? wait : ""), failure.hint, failure.reply);
  }
  const std::chrono::milliseconds pause = std::max<std::chrono::milliseconds>(
      failure.retry_after,
      progressed ? first_pause * 0 : first_pause * (1 << (attempts_without_progress_ - 1)));
  const std::string line = fmt::format("{}: {}; trying again in {:.1f} s", url_, failure.cause,
                                       std::chrono::duration<double>(pause).count());
  (pause >= std::chrono::seconds(1) ? report::say : report::detail)(line);
  const auto due = std::chrono::steady_clock::now() + pause;
  while (std::chrono::steady_clock::now() < due && !(cancelled && cancelled())) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

uint64_t get_size(const std::string& url) {
  report::detail("looking for " + url);
  Connection connection;
  Retry retry(url);
  std::optional<uint64_t> size;
  while (true) {
    const auto failure =
        connection.get({.url = url,
                        .until = 1,
                        .on_head = [&](const Head& head) { size = head.total.value_or(0); },
                        .on_data = [](std::string_view /*bytes*/) {},
                        .cancelled = [&] { return size.has_value(); }});
    if (size || !failure) return size.value_or(0);
    retry.after(*failure, 0);
  }
}

std::string get_text(const std::string& url, size_t limit) {
  report::detail("reading " + url);
  Connection connection;
  Retry retry(url);
  std::string text;
  size_t last_end = 0;
  for (size_t furthest = 0;; furthest = std::max(furthest, text.size())) {
    bool has_length = false;
    auto failure = connection.get({
        .url = url,
        .from = text.size(),
        .on_head =
            [&](const Head& head) {
              text.resize(std::min<uint64_t>(head.offset, text.size()));
              has_length = head.total.has_value();
            },
        .on_data = [&](std::string_view bytes) { text += text.size() > limit ? "" : bytes; },
        .cancelled = [&] { return text.size() > limit; },
    });
    // A reply without a length may have been cut short. As in Download::fetch_from, its end is
    // believed once a range beyond it is refused, or two replies end at the same place.
    if (failure && failure->range_refused && last_end != 0) return text;
    if (!failure && (text.empty() || (!has_length && text.size() != last_end))) {
      last_end = text.size();
      if (!looks_like_web_page(text)) failure = short_reply(text.size());
    }
    if (!failure || text.size() > limit) return text;
    retry.after(*failure, text.size() - std::min(furthest, text.size()));
  }
}

}  // namespace provision::http
