#include "scan/cmake_syntax.hpp"

#include <optional>
#include <utility>

#include "scan/directives.hpp"

namespace provision {
namespace {

class CMakeParser {
 public:
  explicit CMakeParser(std::string_view text) : rest_(text) { next_ = take_command(); }

  CMakeCommands take_block(int depth) {
    CMakeCommands commands;
    while (next_) {
      const bool is_branch = next_->name == "elseif" || next_->name == "else";
      // An elseif or else ends the body before it, and is then added after the `if` that owns that
      // body.
      if (depth > 0 && (is_end(next_->name) || (is_branch && !is_in_if(commands)))) break;
      commands.push_back(*std::exchange(next_, take_command()));
      CMakeCommand& command = commands.back();
      if (!(is_branch || has_body(command.name)) || depth == max_scan_depth) continue;
      command.body = take_block(depth + 1);
      if (next_ && is_end(next_->name)) commands.push_back(*std::exchange(next_, take_command()));
    }
    return commands;
  }

 private:
  static bool has_body(const std::string& name) {
    return contains(Strings{"if", "foreach", "while", "function", "macro", "block"}, name);
  }
  static bool is_end(const std::string& name) {
    return name.starts_with("end") && has_body(name.substr(3));
  }
  static bool is_in_if(const CMakeCommands& commands) {
    return !commands.empty() && (commands.back().name == "if" || commands.back().name == "elseif");
  }

  std::string take(size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // As in [==[text]==].
  std::optional<std::string> take_bracketed() {
    const size_t second = rest_.starts_with('[') ? rest_.find_first_not_of('=', 1) : rest_.size();
    if (second >= rest_.size() || rest_[second] != '[') return std::nullopt;
    const std::string closer = replace_all(take(second + 1), "[", "]");
    std::string text = take(rest_.find(closer));
    take(closer.size());
    return text;
  }

  void skip_spaces_and_comments() {
    for (take(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with('#');
         take(rest_.find_first_not_of(" \t\r\n"))) {
      take(1);
      if (!take_bracketed()) take(rest_.find('\n'));
    }
  }

  // Takes the text up to the first unescaped character of `stops`.
  std::string take_until(std::string_view stops) {
    size_t end = 0;
    while (end < rest_.size() && stops.find(rest_[end]) == std::string_view::npos)
      end += rest_[end] == '\\' ? 2 : 1;
    return take(end);
  }

  std::string take_quoted() {
    take(1);
    std::string text = take_until("\"");
    take(1);
    return text;
  }

  CMakeArgument take_argument() {
    using Quoting = CMakeArgument::Quoting;
    if (auto text = take_bracketed()) return {*text, Quoting::brackets};
    if (rest_.starts_with('"')) return {take_quoted(), Quoting::quotes};
    if (rest_.starts_with('(') || rest_.starts_with(')')) return {take(1)};
    std::string text = take_until(" \t\r\n()#\"");
    // As in -DNAME="a b".
    while (rest_.starts_with('"')) {
      text += take_quoted();
      text += take_until(" \t\r\n()#\"");
    }
    return {text};
  }

  std::optional<CMakeCommand> take_command() {
    for (skip_spaces_and_comments(); !rest_.empty(); skip_spaces_and_comments()) {
      CMakeCommand command{lower(take(std::max<size_t>(leading_identifier(rest_).size(), 1)))};
      skip_spaces_and_comments();
      if (!rest_.starts_with('(')) continue;
      take(1);
      int open = 1;
      for (skip_spaces_and_comments(); !rest_.empty(); skip_spaces_and_comments()) {
        open += static_cast<int>(rest_.front() == '(') - static_cast<int>(rest_.front() == ')');
        const CMakeArgument argument = take_argument();
        if (open == 0) break;
        command.arguments.push_back(argument);
      }
      return command;
    }
    return std::nullopt;
  }

  std::string_view rest_;
  std::optional<CMakeCommand> next_;
};

}  // namespace

CMakeCommands parse_cmake(std::string_view text) { return CMakeParser(text).take_block(0); }

}  // namespace provision
