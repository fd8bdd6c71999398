#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace provision {

// The one error of the program: what failed, why, and what to do.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    failed,
    usage,        // exit status 2
    unavailable,  // a source is absent or out of reach, so the next may get a turn
    lacking,      // a source answered and does not have it, so the next may get a turn
  };

  // What a server or a mirror's folder said of a file, if it was one that answered.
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
    return kind == Kind::unavailable || kind == Kind::lacking;
  }

  // For a list of what was tried.
  [[nodiscard]] std::string with_cause() const {
    return what() + (cause.empty() ? "" : ": " + cause);
  }

  Kind kind;
  Reply reply;
  std::string cause;
  std::string hint;
};

}  // namespace provision
