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

  // What follows the name in its dependency on that package; "*" if nothing does; empty if none.
  [[nodiscard]] std::string constraint_on(const std::string& name) const;
};

// The machine's own micromamba, mamba or conda; empty if it has none.
Path installed_conda_client();

// Runs micromamba, mamba or conda against conda-forge, with private state.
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
  std::optional<Error> out_of_reach_;  // so that a dead network is waited for once
  std::mutex busy_;                    // the runs share one package cache
  std::map<std::string, std::vector<CondaPackage>> searches_;
};

}  // namespace provision
