#pragma once

#include <mutex>
#include <vector>

#include "base/process.hpp"
#include "source/source.hpp"

namespace provision {

// Runs apt-get and apt-cache without root, on private lists made from the machine's own sources.
class AptClient {
 public:
  explicit AptClient(FolderMaker make_folder) : make_folder_(std::move(make_folder)) {}

  // The records of the packages whose whole name matches one of the regular expressions.
  std::vector<StringMap> show(const Strings& patterns, const std::string& architecture);
  Path download(const Archive& archive, const Path& folder);

 private:
  Strings updated_options(const std::string& architecture);

  FolderMaker make_folder_;
  std::mutex updating_;
  std::map<std::string, Strings> options_;
};

// The paragraphs of a Debian control file, with lower-case keys.
std::vector<StringMap> parse_stanzas(std::string_view text);

// The distribution's own entries of a sources file, with its non-free part added.
std::string with_non_free(std::string_view sources, bool deb822, const Distribution& distribution);

}  // namespace provision
