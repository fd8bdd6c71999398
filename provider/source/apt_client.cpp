#include "source/apt_client.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

Error apt_unavailable(const std::string& why) {
  return {Error::Kind::unavailable, "cannot use the source apt", why,
          "check that apt-get reaches this distribution's mirror, or choose another source"};
}

// Third parties' repositories, NVIDIA's among them, name other suites or have no `main`.
bool is_own_repository(const Strings& suites, const Strings& parts,
                       const Distribution& distribution) {
  const Strings own{distribution.codename,
                    distribution.codename + "-*",
                    "*stable",
                    "*stable-*",
                    "testing",
                    "sid"};
  return contains(parts, "main") &&
         std::any_of(suites.begin(), suites.end(),
                     [&](const auto& suite) { return glob_match_any(own, suite); });
}

std::string wanted_parts(const Distribution& distribution) {
  return distribution.ubuntu_family ? "main universe multiverse" : "main non-free";
}

std::vector<Path> machine_source_files() {
  const Outcome outcome = run({{"apt-config", "shell", "LIST", "Dir::Etc::sourcelist/f", "PARTS",
                                "Dir::Etc::sourceparts/d"}});
  if (!outcome.ok()) throw apt_unavailable(outcome.complaint());
  std::vector<Path> files = list_folder(text_after(outcome.out, "PARTS='", "'"));
  std::erase_if(files, [](const Path& file) {
    return file.extension() != ".list" && file.extension() != ".sources";
  });
  files.emplace_back(text_after(outcome.out, "LIST='", "'"));
  return files;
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

std::string with_non_free(std::string_view sources, bool deb822, const Distribution& distribution) {
  std::string result;
  if (deb822) {
    for (StringMap& stanza : parse_stanzas(sources)) {
      if (!is_own_repository(split(stanza["suites"], " \n"), split(stanza["components"], " \n"),
                             distribution) ||
          !contains(split(stanza["types"], " "), "deb")) {
        continue;
      }
      stanza["types"] = "deb";
      stanza["components"] = wanted_parts(distribution);
      stanza.erase("architectures");
      for (const auto& [key, value] : stanza) result += fmt::format("{}: {}\n", key, value);
      result += "\n";
    }
    return result;
  }
  for (const std::string& line : split(sources, "\n")) {
    Strings words = split(line.substr(0, line.find('#')), " \t");
    const auto uri = std::find_if(words.begin(), words.end(),
                                  [](const auto& word) { return has_text(word, ":/"); });
    if (words.end() - uri < 3 || words[0] != "deb" ||
        !is_own_repository({uri[1]}, {uri + 2, words.end()}, distribution))
      continue;
    words.erase(uri + 2, words.end());
    result += join(words, " ") + " " + wanted_parts(distribution) + "\n";
  }
  return result;
}

Strings AptClient::updated_options(const std::string& architecture) {
  const std::lock_guard guard(updating_);
  if (options_.contains(architecture)) return options_[architecture];
  if (find_program("apt-get").empty()) throw apt_unavailable("apt-get is not on PATH");

  const report::Task task("Reading apt's package lists");
  const Path state = make_folder_();
  for (const char* folder : {"lists/partial", "sources", "cache"})
    fs::create_directories(state / folder);
  int count = 0;
  for (const Path& file : machine_source_files()) {
    write_file(
        state / "sources" / (std::to_string(count++) + file.extension().string()),
        with_non_free(read_if_present(file), file.extension() == ".sources", Distribution::host()));
  }
  // The machine's hooks would touch its own apt state, and its extra indexes only cost time.
  write_file(
      state / "apt.conf",
      "#clear APT::Update;\n#clear APT::Architectures;\n#clear "
      "Acquire::IndexTargets::deb::DEP-11;\n"
      "#clear Acquire::IndexTargets::deb::CNF;\n#clear Acquire::IndexTargets::deb::Contents-deb;\n"
      "Acquire::Languages \"none\";\nAPT::Sandbox::User \"root\";\n");
  Strings options{"-c", (state / "apt.conf").string()};
  for (const auto& [name, value] :
       StringMap{{"Dir::State::Lists", (state / "lists").string()},
                 {"Dir::State::status", "/dev/null"},
                 {"Dir::Cache", (state / "cache").string()},
                 {"Dir::Cache::pkgcache", "pkgcache.bin"},
                 {"Dir::Etc::SourceList", "/dev/null"},
                 {"Dir::Etc::SourceParts", (state / "sources").string()},
                 {"APT::Architecture", architecture},
                 {"APT::Architectures::", architecture}}) {
    append(options, {"-o", fmt::format("{}={}", name, value)});
  }
  Strings words{"apt-get", "update", "-qq"};
  append(words, options);
  const Outcome outcome = run({words});
  // One dead mirror among several does no harm, and apt-get reports success even when all are.
  const auto lists = list_folder(state / "lists");
  if (std::none_of(lists.begin(), lists.end(), [](const Path& list) {
        return has_text(list.filename().string(), "_Packages");
      })) {
    throw apt_unavailable("apt-get update got no package list: " + outcome.complaint());
  }
  return options_[architecture] = options;
}

std::vector<StringMap> AptClient::show(const Strings& patterns, const std::string& architecture) {
  Strings words{"apt-cache", "show", "^(" + join(patterns, "|") + ")$"};
  append(words, updated_options(architecture));
  return parse_stanzas(run({words, {{"LC_ALL", "C"}}}).out);
}

Path AptClient::download(const Archive& archive, const Path& folder) {
  Strings words{"apt-get", "download", "-qq", archive.name + "=" + archive.version};
  append(words, updated_options(archive.build));
  const Outcome outcome = run({words, {}, folder});
  for (const Path& file : list_folder(folder)) {
    if (outcome.ok() && file.extension() == ".deb") return file;
  }
  throw Error(Error::Kind::unavailable,
              fmt::format("apt could not download {} {} of {}", archive.name, archive.version,
                          archive.distribution),
              outcome.complaint(),
              "if the distribution has replaced that version, run `cuda-provision lock --update`");
}

}  // namespace provision
