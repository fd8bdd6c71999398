#include "guard/dependencies.hpp"

#include "base/elf.hpp"

namespace provision {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

// Removes one rule from the text, and returns its words. The colon after the targets is a word of
// its own.
Strings take_rule(std::string_view& text) {
  Strings words(1);
  size_t at = 0;
  for (; at < text.size() && text[at] != '\n'; ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\n';
    const bool continues = c == '\\' && (next == '\n' || next == '\r');
    const bool ends_targets = c == ':' && is_blank(next);
    if ((c == '\\' && (next == ' ' || next == '#')) || (c == '$' && next == '$')) {
      words.back() += text[++at];
    } else if (continues || ends_targets || is_blank(c)) {
      if (continues) at = std::min(text.find('\n', at), text.size() - 1);
      if (!words.back().empty()) words.emplace_back();
      if (ends_targets) words.insert(words.end() - 1, ":");
    } else {
      words.back() += c;
    }
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

Dependencies parse_dependency_file(std::string_view text) {
  Dependencies found;
  while (!text.empty()) {
    const Strings words = take_rule(text);
    const auto colon = std::find(words.begin(), words.end(), ":");
    if (colon == words.begin() || colon == words.end() || colon + 1 == words.end()) continue;
    append(found[words.front()], Strings(colon + 1, words.end()));
  }
  return found;
}

// The format is a heading, a version, and records. Each record starts with its size, whose top bit
// marks a dependency record. A path record is a padded path and a checksum. A dependency record is
// the output's number, its time, and the numbers of its inputs. A later record replaces an earlier
// one.
Dependencies parse_ninja_log(std::string_view bytes) {
  constexpr std::string_view heading = "# ninjadeps\n";
  constexpr uint64_t dependencies_bit = uint64_t{1} << 31;
  if (!bytes.starts_with(heading) || little_endian(bytes, heading.size(), 4) != 4) return {};
  Strings paths;
  std::map<uint64_t, std::string_view> latest;
  for (size_t at = heading.size() + 4; at + 4 <= bytes.size();) {
    const uint64_t head = little_endian(bytes, at, 4);
    const std::string_view record = bytes.substr(at + 4, head & ~dependencies_bit);
    if (record.size() != (head & ~dependencies_bit) || record.size() < 4) break;
    if ((head & dependencies_bit) != 0) {
      latest[little_endian(record, 0, 4)] = record;
    } else {
      paths.emplace_back(record.substr(0, std::min(record.size() - 4, record.find('\0'))));
    }
    at += 4 + record.size();
  }
  Dependencies found;
  for (const auto& [output, record] : latest) {
    for (size_t at = 12; at + 4 <= record.size() && output < paths.size(); at += 4) {
      if (const uint64_t input = little_endian(record, at, 4); input < paths.size())
        found[paths[output]].push_back(paths[input]);
    }
  }
  return found;
}

}  // namespace provision
