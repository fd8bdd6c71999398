// Searches conda-forge and downloads from it, through micromamba, mamba or conda.

#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "base/process.hpp"
#include "source/source.hpp"

namespace provision {

struct CondaPackage {
  Archive archive;
  Version version;
  std::string build;
  int64_t build_number = 0;
  Strings depends;

  // The version constraint of its dependency on `name`. "*" if there is no constraint, and empty if
  // there is no such dependency.
  [[nodiscard]] std::string constraint_on(const std::string& name) const;
};

// The machine's own micromamba, mamba or conda; empty if it has none.
Path installed_conda_client();

// The client gets a private home folder and package cache, so the user's conda setup is not
// changed.
class CondaClient {
 public:
  CondaClient(FolderMaker make_folder, ClientFetcher fetch_client)
      : make_folder_(std::move(make_folder)), fetch_client_(std::move(fetch_client)) {}

  [[nodiscard]] bool has_program() const { return !program_.empty(); }

  // Newest first.
  std::vector<CondaPackage> builds(const std::string& name, const Platform& platform);
  void download(const Archives& archives, const Path& folder);

 private:
  const Path& program();
  Command command(Strings arguments, const std::string& subdir);
  const std::vector<CondaPackage>& search(const std::string& pattern, const Platform& platform);

  FolderMaker make_folder_;
  ClientFetcher fetch_client_;
  Path program_;
  Path home_;
  std::optional<Error> out_of_reach_;  // remembered, so that a dead network costs only one timeout
  std::mutex busy_;                    // the runs share one package cache
  std::map<std::string, std::vector<CondaPackage>> searches_;
};

}  // namespace provision
