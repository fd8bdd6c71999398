#include "source/apt_client.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/report.hpp"
#include "source/apt_sources.hpp"

namespace provision {
namespace {

Error apt_unavailable(const std::string& why) {
  return {Error::Kind::unavailable, "cannot use the source apt", why,
          "check that apt-get reaches this distribution's mirror, or choose another source"};
}

std::vector<Path> machine_source_files() {
  const ProcessResult outcome = run({{"apt-config", "shell", "LIST", "Dir::Etc::sourcelist/f",
                                      "PARTS", "Dir::Etc::sourceparts/d"}});
  if (!outcome.ok()) throw apt_unavailable(outcome.error_text());
  std::vector<Path> files = list_folder(text_after(outcome.out, "PARTS='", "'"));
  std::erase_if(files, [](const Path& file) {
    return file.extension() != ".list" && file.extension() != ".sources";
  });
  files.emplace_back(text_after(outcome.out, "LIST='", "'"));
  return files;
}

// Writes apt's sources and settings into `state`, and returns the options that make apt use them.
Strings prepare_private_state(const Path& state, const AptLists& lists) {
  for (const char* folder : {"lists/partial", "sources", "cache"})
    fs::create_directories(state / folder);
  int count = 0;
  for (const Path& file : machine_source_files()) {
    write_file(state / "sources" / (std::to_string(count++) + file.extension().string()),
               private_sources(read_if_present(file), file.extension() == ".sources",
                               Distribution::host(), lists.older_codename));
  }
  // Turn off the machine's hooks, which would change its own apt state, and indexes that we do not
  // need.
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
                 // apt fails if the lists lack the machine's default release
                 {"APT::Default-Release", ""},
                 {"APT::Architecture", lists.architecture},
                 {"APT::Architectures::", lists.architecture}}) {
    append(options, {"-o", fmt::format("{}={}", name, value)});
  }
  // The machine may allow unsigned lists for a repository of its own. That choice must not extend
  // to a suite that we add.
  if (!lists.older_codename.empty())
    append(options, {"-o", "Acquire::AllowInsecureRepositories=false"});
  return options;
}

}  // namespace

Strings AptClient::options_for(const AptLists& lists) {
  const std::lock_guard held(updating_);
  const std::string key = lists.older_codename + " " + lists.architecture;
  // Remember a failure, so that an unreachable mirror costs only one timeout.
  if (failures_.contains(key)) throw Error(failures_.at(key));
  try {
    if (!options_.contains(key)) options_[key] = update(lists);
  } catch (const Error& problem) {
    failures_.emplace(key, problem);
    throw;
  }
  return options_[key];
}

Strings AptClient::update(const AptLists& lists) {
  if (find_program("apt-get").empty()) throw apt_unavailable("apt-get is not on PATH");

  const report::Task task("Reading apt's package lists" +
                          (lists.older_codename.empty() ? "" : " of " + lists.older_codename));
  const Path state = make_folder_();
  Strings options = prepare_private_state(state, lists);
  Strings words{"apt-get", "update", "-qq"};
  append(words, options);
  const ProcessResult outcome = run({words});
  // Look at the result, not the exit status: apt-get reports success even if every mirror is dead,
  // and one dead mirror among several does no harm.
  const auto files = list_folder(state / "lists");
  if (std::ranges::none_of(files, [](const Path& list) {
        return has_text(list.filename().string(), "_Packages");
      })) {
    throw apt_unavailable("apt-get update got no package list: " + outcome.error_text());
  }
  return options;
}

std::vector<StringMap> AptClient::show(const Strings& patterns, const AptLists& lists) {
  Strings words{"apt-cache", "show", "^(" + join(patterns, "|") + ")$"};
  append(words, options_for(lists));
  return parse_stanzas(run({words, {{"LC_ALL", "C"}}}).out);
}

void AptClient::download(const Archives& archives, const AptLists& lists, const Path& folder) {
  Strings words{"apt-get", "download", "-qq"};
  for (const Archive& archive : archives) words.push_back(archive.name + "=" + archive.version);
  append(words, options_for(lists));
  const ProcessResult outcome = run({words, {}, folder});
  const std::vector<Path> files = list_folder(folder);
  for (const Archive& archive : archives) {
    const auto file = std::ranges::find_if(files, [&](const Path& path) {
      return glob_match(archive.name + "_*.deb", path.filename().string());
    });
    if (!outcome.ok() || file == files.end()) {
      throw Error(
          Error::Kind::unavailable,
          fmt::format("apt could not download {} {} of {}", archive.name, archive.version,
                      std::get<AptPackage>(archive.origin).distribution),
          outcome.error_text(),
          "if the distribution has replaced that version, run `cuda-provision lock --update`");
    }
    os::rename(*file, folder / archive.sha256);
  }
}

}  // namespace provision
