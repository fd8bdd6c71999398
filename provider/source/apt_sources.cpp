#include "source/apt_sources.hpp"

#include <fmt/format.h>

namespace provision {
namespace {

// The suites that our copy of an entry should name. Empty if the entry is to be left out.
Strings suites_to_use(const Strings& suites, const Strings& parts, const Distribution& distribution,
                      const std::string& older_codename) {
  // Third-party repositories, such as NVIDIA's, have other suite names or no `main` part.
  const Strings own_releases{distribution.codename, "*stable", "testing", "sid"};
  if (!contains(parts, "main")) return {};
  Strings used;
  for (const std::string& suite : suites) {
    const size_t dash = std::min(suite.find('-'), suite.size());
    if (!glob_match_any(own_releases, suite.substr(0, dash))) continue;
    const std::string pocket = suite.substr(dash);
    if (older_codename.empty()) {
      add_once(used, suite);
    } else if (pocket.empty() || pocket == "-updates") {
      add_once(used, older_codename + pocket);
    }
  }
  return used;
}

}  // namespace

std::vector<StringMap> parse_stanzas(std::string_view text) {
  std::vector<StringMap> stanzas(1);
  std::string key;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    start = end + 1;
    if (trim(line).empty()) {
      if (!stanzas.back().empty()) stanzas.emplace_back();
    } else if (line[0] == ' ' || line[0] == '\t') {
      stanzas.back()[key].append("\n").append(line);
    } else if (line[0] != '#') {
      key = lower(line.substr(0, line.find(':')));
      stanzas.back()[key] = text_after(line, ":", "");
    }
  }
  if (stanzas.back().empty()) stanzas.pop_back();
  return stanzas;
}

std::string private_sources(std::string_view sources, bool deb822, const Distribution& distribution,
                            const std::string& older_codename) {
  const char* parts = distribution.ubuntu_family ? "main universe multiverse" : "main non-free";
  std::string result;
  if (deb822) {
    for (StringMap& stanza : parse_stanzas(sources)) {
      const Strings suites =
          suites_to_use(split(stanza["suites"], " \t\n"), split(stanza["components"], " \t\n"),
                        distribution, older_codename);
      if (suites.empty() || !contains(split(stanza["types"], " \t\n"), "deb")) continue;
      stanza["types"] = "deb";
      stanza["suites"] = join(suites, " ");
      stanza["components"] = parts;
      stanza.erase("architectures");
      for (const auto& [key, value] : stanza) result += fmt::format("{}: {}\n", key, value);
      result += "\n";
    }
    return result;
  }
  for (const std::string& line : split(sources, "\n")) {
    const Strings words = split(line.substr(0, line.find('#')), " \t");
    const auto uri =
        std::ranges::find_if(words, [](const auto& word) { return has_text(word, ":/"); });
    if (words.end() - uri < 3 || words[0] != "deb") continue;
    for (const std::string& suite :
         suites_to_use({uri[1]}, {uri + 2, words.end()}, distribution, older_codename))
      result += fmt::format("{} {} {}\n", join({words.begin(), uri + 1}, " "), suite, parts);
  }
  return result;
}

}  // namespace provision
