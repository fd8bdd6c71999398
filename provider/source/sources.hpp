// Owns the four sources, and knows which of them may be used and in what order.

#pragma once

#include <vector>

#include "source/apt.hpp"
#include "source/conda.hpp"
#include "source/nvidia.hpp"
#include "source/pip.hpp"

namespace provision {

class Sources {
 public:
  // `listed` is the SOURCES setting, which may be empty.
  Sources(const Strings& listed, const Server& server, const FolderMaker& make_folder,
          const ClientFetcher& fetch_client);

  [[nodiscard]] const Server& server() const { return server_; }
  // True if SOURCES is not set. The sources after nvidia are then only a fallback.
  [[nodiscard]] bool is_default_order() const { return listed_.empty(); }
  [[nodiscard]] bool lists(SourceKind source) const { return contains(listed_, source); }
  [[nodiscard]] Strings listed_names() const;
  [[nodiscard]] bool allows(SourceKind source) const;
  [[nodiscard]] bool allows_all(const Archives& archives) const;
  // Whether the machine has a conda client, or we have fetched one.
  [[nodiscard]] bool has_conda_client() const { return conda_.has_client(); }

  std::vector<Source*> in_order();
  // The sources to ask for host compilers, which NVIDIA does not have. Those in SOURCES come first.
  std::vector<PackageSource*> compiler_order();
  PackageSource& client(SourceKind source);

 private:
  std::vector<SourceKind> listed_;
  Server server_;
  NvidiaSource nvidia_;
  CondaSource conda_;
  PipSource pip_;
  AptSource apt_;
};

}  // namespace provision
