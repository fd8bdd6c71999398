// Runs apt-get and apt-cache without root.

#pragma once

#include <mutex>
#include <vector>

#include "base/process.hpp"
#include "source/source.hpp"

namespace provision {

// Selects one set of apt's package lists.
struct AptLists {
  std::string older_codename;  // empty for the machine's own suite
  std::string architecture;
};

// It works on private copies of the package lists, made from the machine's own sources.
class AptClient {
 public:
  explicit AptClient(FolderMaker make_folder) : make_folder_(std::move(make_folder)) {}

  // The records of the packages whose whole name matches one of the regular expressions.
  std::vector<StringMap> show(const Strings& patterns, const AptLists& lists);
  void download(const Archives& archives, const AptLists& lists, const Path& folder);

 private:
  // The options that make apt read those lists. The first call fetches the lists.
  Strings options_for(const AptLists& lists);
  Strings update(const AptLists& lists);

  FolderMaker make_folder_;
  std::mutex updating_;
  std::map<std::string, Strings> options_;
  std::map<std::string, Error> failures_;
};

}  // namespace provision
