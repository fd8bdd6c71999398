// The one exception type that the program throws for failures that a user should see.

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace provision {

// An error says what failed (what()), why (cause), and what the user can do (hint).
class Error : public std::runtime_error {
 public:
  enum class Kind {
    failed,
    usage,        // exit status 2
    unavailable,  // a source is absent or unreachable, so the next one may be tried
    not_found,    // a source answered and does not have it, so the next one may be tried
  };

  // How the server or mirror folder answered the request for a file. `none` if there was no answer.
  enum class Reply { none, no_such_file, wants_login, forbidden, other };

  Error(Kind error_kind, const std::string& what, std::string why, std::string advice,
        Reply server_reply = Reply::none)
      : std::runtime_error(what),
        kind(error_kind),
        reply(server_reply),
        cause(std::move(why)),
        hint(std::move(advice)) {}
  Error(const std::string& what, std::string why, std::string advice)
      : Error(Kind::failed, what, std::move(why), std::move(advice)) {}

  [[nodiscard]] bool allows_next_source() const {
    return kind == Kind::unavailable || kind == Kind::not_found;
  }

  // The message and its cause on one line, for a list of failed attempts.
  [[nodiscard]] std::string with_cause() const {
    return what() + (cause.empty() ? "" : ": " + cause);
  }

  Kind kind;
  Reply reply;
  std::string cause;
  std::string hint;
};

}  // namespace provision
