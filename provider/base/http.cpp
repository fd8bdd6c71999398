#include "base/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "base/certificates.hpp"
#include "base/version.hpp"

namespace provision::http {
namespace {

constexpr int max_redirects = 10;
constexpr int patient_attempts = 7;
constexpr int brief_attempts = 3;
// A slower transfer, in bytes per second, counts as stalled. A toolkit would take weeks at this
// rate.
constexpr long stall_rate = 1024;

using CurlText = std::unique_ptr<char, void (*)(void*)>;

// The state of one request, which libcurl's callbacks share.
struct Exchange {
  CURL* curl;
  const Get& request;
  bool decodes;
  std::string content_range{};
  std::string retry_after{};
  std::string encoding{};  // the reply's Content-Encoding, if any
  bool announced = false;
  std::exception_ptr thrown{};
};

// Throws if libcurl or its TLS library lacks the option. Ignoring that would silently drop the
// setting.
template <typename Value>
void set_option(CURL* curl, CURLoption option, const char* name, Value value) {
  const CURLcode code = curl_easy_setopt(curl, option, value);
  if (code == CURLE_OK) return;
  throw Error(fmt::format("libcurl refuses the setting {}", name),
              fmt::format("{} ({})", curl_easy_strerror(code), curl_version()),
              "use a released helper, which has its own libcurl");
}
#define SET_OPTION(curl, option, value) set_option(curl, option, #option, value)

template <typename Value>
Value curl_info(CURL* curl, CURLINFO what) {
  Value value{};
  curl_easy_getinfo(curl, what, &value);
  return value;
}

void announce_head(Exchange& exchange, long status) {
  Head head;
  head.partial = status == 206;
  if (head.partial) {
    head.offset =
        std::strtoull(text_after(exchange.content_range, "bytes", "-").c_str(), nullptr, 10);
    const uint64_t total =
        std::strtoull(text_after(exchange.content_range, "/", "\r\n").c_str(), nullptr, 10);
    if (total != 0) head.total = total;
  } else if (const auto length =
                 curl_info<curl_off_t>(exchange.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
             length >= 0 && exchange.encoding.empty()) {
    head.total = static_cast<uint64_t>(length);
  }
  exchange.announced = true;
  if (exchange.request.on_head) exchange.request.on_head(head);
}

size_t receive_header(char* data, size_t /*one*/, size_t count, void* context) {
  const std::string line = lower({data, count});
  Exchange& exchange = *static_cast<Exchange*>(context);
  if (line.starts_with("content-range:")) exchange.content_range = line;
  if (line.starts_with("retry-after:")) exchange.retry_after = text_after(line, ":", "");
  if (line.starts_with("content-encoding:") && exchange.decodes && !has_text(line, "identity"))
    exchange.encoding = text_after(line, ":", "");
  return count;
}

size_t receive_body(char* data, size_t /*one*/, size_t count, void* context) {
  Exchange& exchange = *static_cast<Exchange*>(context);
  const auto status = curl_info<long>(exchange.curl, CURLINFO_RESPONSE_CODE);
  if (status / 100 == 3) return count;
  if (status != 200 && status != 206) return 0;
  try {
    if (!exchange.announced) announce_head(exchange, status);
    exchange.request.on_data({data, count});
    return count;
  } catch (...) {
    exchange.thrown = std::current_exception();
    return 0;
  }
}

int check_cancelled(void* context, curl_off_t /*total*/, curl_off_t /*now*/,
                    curl_off_t /*up_total*/, curl_off_t /*up_now*/) {
  const Get& request = static_cast<Exchange*>(context)->request;
  return request.cancelled && request.cancelled() ? 1 : 0;
}

long stall_seconds() {
  const int seconds = Version::leading(os::env("CUDA_PROVISION_STALL_SECONDS")).part(0);
  return seconds > 0 ? seconds : 30;
}

// Retry-After holds seconds or a date. libcurl parses it only from 7.66 on, and RHEL 8 has 7.61.
std::chrono::seconds asked_wait(const std::string& retry_after) {
  if (retry_after.find_first_not_of("0123456789") == std::string::npos)
    return std::chrono::seconds(std::strtoll(retry_after.substr(0, 9).c_str(), nullptr, 10));
  return std::chrono::seconds(
      std::max<time_t>(0, curl_getdate(retry_after.c_str(), nullptr) - std::time(nullptr)));
}

bool is_untrusted(CURLcode code) {
  // Before libcurl 7.62 these are two codes.
  return contains(
      std::array{CURLE_PEER_FAILED_VERIFICATION, CURLE_SSL_CACERT, CURLE_SSL_CACERT_BADFILE}, code);
}

Failure status_failure(const Exchange& exchange, long status) {
  const std::string cause = fmt::format("the server answered HTTP {}", status);
  if (status == 404 || status == 410) {
    return {.kind = Error::Kind::not_found,
            .cause = cause,
            .hint = "check CUDA_PROVISION_MIRROR, if it is set",
            .reply = Error::Reply::no_such_file};
  }
  if (status == 401 || status == 403 || status == 407) {
    return {.kind = Error::Kind::unavailable,
            .cause = cause + ", which refuses access or wants a login",
            .hint = "put the credentials for that host in ~/.netrc, or the proxy's in https_proxy",
            .reply = status == 403 ? Error::Reply::forbidden : Error::Reply::wants_login};
  }
  const bool passing = status == 408 || status == 429 || status >= 500;
  return {.kind = Error::Kind::unavailable,
          .cause = cause,
          .hint = "try again later, or set CUDA_PROVISION_MIRROR",
          .attempts = passing ? patient_attempts : 1,
          .retry_after = asked_wait(exchange.retry_after),
          .range_refused = status == 416,
          .reply = Error::Reply::other};
}

Failure transport_failure(CURL* curl, CURLcode code, const std::string& message) {
  const std::string check_network =
      "check the network and the proxy variables, or set CUDA_PROVISION_MIRROR";
  const auto tunnel = curl_info<long>(curl, CURLINFO_HTTP_CONNECTCODE);
  if (tunnel >= 300) {
    return {Error::Kind::unavailable, fmt::format("the proxy answered HTTP {}", tunnel),
            check_network, tunnel >= 500 ? brief_attempts : 1};
  }
  if (is_untrusted(code)) {
    return {Error::Kind::failed, "the server's TLS certificate is not trusted: " + message,
            "if your site has its own certificate authority, name its file in SSL_CERT_FILE"};
  }
  switch (code) {
    case CURLE_SSL_CONNECT_ERROR:
      return {Error::Kind::failed, "the TLS handshake failed: " + message, check_network,
              brief_attempts};
    case CURLE_URL_MALFORMAT:
      return {Error::Kind::failed, "the address is malformed", "correct CUDA_PROVISION_MIRROR"};
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
      return {Error::Kind::unavailable, message, check_network, brief_attempts};
    case CURLE_OPERATION_TIMEDOUT:
      return {
          Error::Kind::unavailable,
          fmt::format("the transfer stalled: next to nothing arrived for {} s", stall_seconds()),
          check_network,
          brief_attempts,
          {},
          false,
          static_cast<uint64_t>(2 * stall_rate * stall_seconds())};
    case CURLE_BAD_CONTENT_ENCODING:
      return {Error::Kind::unavailable,
              "the server compresses its reply in a way that cannot be undone: " + message,
              "have the mirror or the proxy send archives as they are"};
    default:
      return {Error::Kind::unavailable,
              "the connection broke: " + message,
              check_network,
              patient_attempts,
              {},
              false,
              stall_rate / 2};
  }
}

// Nothing if the redirect may be followed. It must not go from HTTPS to anything else.
std::optional<Failure> check_redirect(const std::string& from, const std::string& to) {
  const auto is_plain = [](const std::string& url) { return lower(url).starts_with("http://"); };
  if (lower(to).starts_with("https://") || (is_plain(from) && is_plain(to))) return std::nullopt;
  return Failure{Error::Kind::failed, fmt::format("it redirects to {}, which is not HTTPS", to),
                 "ask the server's owner to keep its redirects on HTTPS"};
}

void set_request_options(Exchange& exchange, const std::string& url, bool may_ask_for_range) {
  CURL* curl = exchange.curl;
  const Get& request = exchange.request;
  const std::string range =
      fmt::format("{}-{}", request.from, request.until ? std::to_string(*request.until - 1) : "");
  SET_OPTION(curl, CURLOPT_URL, url.c_str());
  SET_OPTION(curl, CURLOPT_RANGE, range != "0-" && may_ask_for_range ? range.c_str() : nullptr);
  SET_OPTION(curl, CURLOPT_ACCEPT_ENCODING, exchange.decodes ? "identity" : nullptr);
  SET_OPTION(curl, CURLOPT_HEADERDATA, &exchange);
  SET_OPTION(curl, CURLOPT_WRITEDATA, &exchange);
  SET_OPTION(curl, CURLOPT_XFERINFODATA, &exchange);
}

void* new_curl_handle() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  void* handle = initialised == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr)
    throw Error("cannot start libcurl", curl_easy_strerror(initialised), "reinstall libcurl");
  return handle;
}

}  // namespace

std::string escape(std::string_view text) {
  const CurlText escaped(curl_escape(std::string(text).c_str(), 0), curl_free);
  return escaped.get();
}

std::string unescape(std::string_view text) {
  const CurlText plain(curl_unescape(std::string(text).c_str(), 0), curl_free);
  return plain.get();
}

Connection::Connection()
    : handle_(new_curl_handle(), curl_easy_cleanup), bundles_(certificate_bundles()) {
  CURL* curl = handle_.get();
  SET_OPTION(curl, CURLOPT_USERAGENT, "cuda-provision/" PROVISION_VERSION);
  SET_OPTION(curl, CURLOPT_NOSIGNAL, 1L);
  SET_OPTION(curl, CURLOPT_BUFFERSIZE, 512L << 10);
  SET_OPTION(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds());
  SET_OPTION(curl, CURLOPT_LOW_SPEED_LIMIT, stall_rate);
  SET_OPTION(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds());
  SET_OPTION(curl, CURLOPT_HEADERFUNCTION, receive_header);
  SET_OPTION(curl, CURLOPT_WRITEFUNCTION, receive_body);
  SET_OPTION(curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
  SET_OPTION(curl, CURLOPT_NOPROGRESS, 0L);
  SET_OPTION(curl, CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
  if (const std::string netrc = os::env("NETRC"); !netrc.empty())
    SET_OPTION(curl, CURLOPT_NETRC_FILE, netrc.c_str());
  // Windows' TLS library cannot read a folder of certificates.
  if (const std::string folder = os::env("SSL_CERT_DIR"); !folder.empty() && !os::windows)
    SET_OPTION(curl, CURLOPT_CAPATH, folder.c_str());
  if (!bundles_.empty()) SET_OPTION(curl, CURLOPT_CAINFO, bundles_.front().string().c_str());
  const Path system = system_certificate_bundle();
  if (!system.empty() &&
      (curl_version_info(CURLVERSION_NOW)->features & CURL_VERSION_HTTPS_PROXY) != 0)
    SET_OPTION(curl, CURLOPT_PROXY_CAINFO, system.string().c_str());
}

int Connection::perform() {
  // libcurl accepts only one certificate file at a time, so try each in turn.
  CURLcode code = curl_easy_perform(handle_.get());
  for (size_t turn = 1; turn < bundles_.size() && is_untrusted(code); ++turn) {
    std::rotate(bundles_.begin(), bundles_.begin() + 1, bundles_.end());
    SET_OPTION(handle_.get(), CURLOPT_CAINFO, bundles_.front().string().c_str());
    code = curl_easy_perform(handle_.get());
  }
  return code;
}

bool Connection::adapt_to_encoding(const std::string& encoding) {
  if (encoding.empty() || compresses_) return false;
  compresses_ = contains(Strings{"gzip", "x-gzip", "deflate", "br", "zstd", "compress"}, encoding);
  heeds_encoding_ = compresses_;
  return true;
}

std::optional<Failure> Connection::get(const Get& request) {
  CURL* curl = handle_.get();
  // We follow redirects ourselves, because libcurl cannot forbid just the step from HTTPS to HTTP.
  std::string url = request.url;
  for (int hops = 0; hops <= max_redirects; ++hops) {
    // Some servers compress although we ask them not to, and libcurl must decompress. Others label
    // a .gz file as "gzip-encoded" and send it unchanged, and then libcurl must not.
    Exchange exchange{curl, request,
                      heeds_encoding_ && !glob_match_any({"*.gz", "*.tgz"}, request.url)};
    set_request_options(exchange, url, !compresses_);
    std::array<char, CURL_ERROR_SIZE> message{};
    SET_OPTION(curl, CURLOPT_ERRORBUFFER, message.data());
    const auto code = static_cast<CURLcode>(perform());
    SET_OPTION(curl, CURLOPT_ERRORBUFFER, nullptr);
    if (exchange.thrown) std::rethrow_exception(exchange.thrown);
    if (adapt_to_encoding(exchange.encoding) && code == CURLE_BAD_CONTENT_ENCODING) continue;

    const auto status = curl_info<long>(curl, CURLINFO_RESPONSE_CODE);
    const char* location = curl_info<char*>(curl, CURLINFO_REDIRECT_URL);
    if (status / 100 == 3 && location != nullptr) {
      if (auto refusal = check_redirect(url, location)) return refusal;
      url = location;
    } else if (status >= 300) {
      return status_failure(exchange, status);
    } else if (code != CURLE_OK) {
      // An old libcurl mistakes the part of a proxy password after an @ for the host name, and puts
      // it in this message.
      const bool is_safe_to_print = message[0] != 0 && code != CURLE_COULDNT_RESOLVE_PROXY;
      return transport_failure(curl, code,
                               is_safe_to_print ? message.data() : curl_easy_strerror(code));
    } else {
      return std::nullopt;
    }
  }
  return Failure{Error::Kind::failed, "it redirects without end",
                 "check whether the server wants a login"};
}

}  // namespace provision::http
