// HTTP downloads. This is the only interface to libcurl.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/os.hpp"

namespace provision::http {

struct Head {
  bool partial = false;           // the server honoured the range
  uint64_t offset = 0;            // of the body's first byte in the file
  std::optional<uint64_t> total;  // of the whole file
};

struct Get {
  std::string url;
  uint64_t from = 0;
  std::optional<uint64_t> until{};  // exclusive
  std::function<void(const Head&)> on_head{};
  std::function<void(std::string_view)> on_data{};
  std::function<bool()> cancelled{};
};

struct Failure {
  Error::Kind kind;
  std::string cause;
  std::string hint;
  int attempts = 1;  // how many attempts in a row may fail without progress
  std::chrono::seconds retry_after{0};
  bool range_refused = false;
  // an attempt that received no more than this counts as no progress
  uint64_t negligible_bytes = 0;
  Error::Reply reply = Error::Reply::none;
};

// The failure for a reply that ended normally after `bytes`, although the file is longer.
Failure short_reply(uint64_t bytes);

// Makes single GET requests without retrying, and keeps the connection open between them.
class Connection {
 public:
  Connection();
  // Returns nothing on success. An exception from a callback propagates to the caller.
  std::optional<Failure> get(const Get& request);

 private:
  // Returns libcurl's code.
  int perform();
  // Records a reply's Content-Encoding. Returns true if later requests will be made differently.
  bool adapt_to_encoding(const std::string& encoding);

  std::unique_ptr<void, void (*)(void*)> handle_;
  std::vector<Path> bundles_;  // certificate files; the first is the one in use
  // if so, the server's ranges refer to compressed bytes and are of no use
  bool compresses_ = false;
  // false once the server has sent an encoding that is not a compression
  bool heeds_encoding_ = true;
};

// Waits longer after each failed attempt. Progress resets the count, so a slow transfer that keeps
// receiving data is never given up.
class Retry {
 public:
  explicit Retry(std::string url) : url_(std::move(url)) {}
  // Sleeps until the next attempt is due, or throws if no attempt is left.
  void after(const Failure& failure, uint64_t new_bytes,
             const std::function<bool()>& cancelled = {});

 private:
  std::string url_;
  int attempts_without_progress_ = 0;
};

// Percent-encodes every character that is not allowed in all parts of a URL, and undoes that.
std::string escape(std::string_view text);
std::string unescape(std::string_view text);

// Downloads a small document, with retries. Stops a little after `limit` bytes.
std::string get_text(const std::string& url, size_t limit);

// The size of a file, without downloading it. Returns 0 if the server does not say.
uint64_t get_size(const std::string& url);

}  // namespace provision::http
