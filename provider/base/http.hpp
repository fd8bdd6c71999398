#pragma once

// The only door to libcurl: one GET, with no retry.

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
  int attempts = 1;  // worth making in a row while nothing arrives
  std::chrono::seconds retry_after{0};
  bool range_refused = false;
  uint64_t negligible_bytes = 0;  // an attempt that brought no more than this made no progress
  Error::Reply reply = Error::Reply::none;
};

// For a reply that ends as if all were well, after that many bytes of a longer file.
Failure short_reply(uint64_t bytes);

// Keeps its connection open from one request to the next.
class Connection {
 public:
  Connection();
  // Nothing on success. What a callback throws comes out of here.
  std::optional<Failure> get(const Get& request);

 private:
  // Returns libcurl's code.
  int perform();
  // Takes note of a reply's Content-Encoding, and returns whether later requests will differ.
  bool adapt_to_encoding(const std::string& encoding);

  std::unique_ptr<void, void (*)(void*)> handle_;
  std::vector<Path> bundles_;   // of certificates; the first is in use
  bool compresses_ = false;     // then the server's ranges do not count the file's bytes
  bool heeds_encoding_ = true;  // off once the server has sent a label that is no compression
};

// Back-off between attempts. Progress wipes the slate, so a transfer that keeps moving keeps going.
class Retry {
 public:
  explicit Retry(std::string url) : url_(std::move(url)) {}
  // Sleeps until the next attempt is due, or throws the failure.
  void after(const Failure& failure, uint64_t new_bytes,
             const std::function<bool()>& cancelled = {});

 private:
  std::string url_;
  int fruitless_ = 0;
};

// A small document, retried. It is cut just past `limit` bytes.
std::string get_text(const std::string& url, size_t limit);

// Of a file, of which it reads no more than the start; 0 if the server does not tell.
uint64_t get_size(const std::string& url);

}  // namespace provision::http
