#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <numeric>
#include <random>

namespace provision {

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    std::string piece = trim(text.substr(start, end - start));
    if (!piece.empty()) pieces.push_back(std::move(piece));
    start = end + 1;
  }
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); !from.empty() && at != std::string_view::npos;
       at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool starts_with_any(std::string_view text, const Strings& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& prefix) { return text.starts_with(prefix); });
}

std::string text_after(std::string_view text, std::string_view open, std::string_view closers) {
  const size_t at = text.find(open);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + open.size());
  return trim(text.substr(0, text.find_first_of(closers)));
}

std::string last_lines(std::string_view text, size_t count) {
  Strings lines = split(text, "\n");
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(count));
  return join(lines, "\n");
}

bool glob_match(std::string_view pattern, std::string_view text) {
  size_t at = 0;
  size_t after_star = std::string_view::npos;
  size_t resume = 0;
  for (size_t i = 0; i < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      resume = i;
    } else if (at < pattern.size() && pattern[at] == text[i]) {
      ++at;
      ++i;
    } else if (after_star != std::string_view::npos) {
      at = after_star;
      i = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

bool glob_match_any(const Strings& patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return glob_match(pattern, text); });
}

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < right.size(); ++j) {
      const size_t replaced = diagonal + (letter == right[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

std::string nearest(std::string_view word, const Strings& known) {
  const auto best = std::ranges::min_element(known, [&](const auto& a, const auto& b) {
    // On a tie, prefer the longer word: a dropped letter is a likelier typo than a wrong one.
    return std::pair(edit_distance(word, a), b.size()) <
           std::pair(edit_distance(word, b), a.size());
  });
  return best == known.end() ? std::string() : *best;
}

std::string human_size(uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1 << 20);
  if (mebibytes >= 1024) return fmt::format("{:.1f} GiB", mebibytes / 1024);
  if (mebibytes >= 1) return fmt::format("{:.1f} MiB", mebibytes);
  if (bytes >= 1024) return fmt::format("{} KiB", bytes / 1024);
  return fmt::format("{} bytes", bytes);
}

bool looks_like_web_page(std::string_view start) {
  const std::string text = lower(trim(start.substr(0, 512)));
  return text.starts_with('<') || text.starts_with("\xEF\xBB\xBF<");
}

std::string redact(std::string_view text) {
  std::string result;
  for (size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://")) {
    result += text.substr(0, at + 3);
    text.remove_prefix(at + 3);
    // A password may contain any character, so after a colon only whitespace is sure to end it.
    const std::string_view url = text.substr(0, text.find_first_of(" \n"));
    const std::string_view host = url.substr(0, url.find('/'));
    const size_t user_end = (has_text(host, ":") ? url : host).rfind('@');
    if (user_end != std::string_view::npos) {
      result += "***";
      text.remove_prefix(user_end);
    }
  }
  return result.append(text);
}

std::string random_id() {
  thread_local std::random_device device;  // creating one is slow in a virtual machine
  return fmt::format("{:08x}{:08x}", device(), device());
}

std::string cmake_quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '$' || c == '@') quoted += '\\';
    quoted += c;
  }
  return quoted + "\"";
}

std::string shell_quote(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+./:,=").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return plain ? std::string(word) : "'" + replace_all(word, "'", "'\\''") + "'";
}

}  // namespace provision
