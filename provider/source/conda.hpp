// The `conda` source: conda-forge's packages of NVIDIA's software, and its compilers.

#pragma once

#include "source/conda_client.hpp"
#include "source/source.hpp"

namespace provision {

class CondaSource : public PackageSource {
 public:
  CondaSource(FolderMaker make_folder, ClientFetcher fetch_client)
      : client_(make_folder, fetch_client),
        host_client_(std::move(make_folder), std::move(fetch_client)) {}

  [[nodiscard]] SourceKind kind() const override { return SourceKind::conda; }
  [[nodiscard]] bool has_client() const {
    return client_.has_program() || host_client_.has_program();
  }
  Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                    const Platform& platform) override;
  Archives toolkit_archives(const Version& release, const std::string& component,
                            const Platform& platform) override;
  Archives static_archives(const Version& release, const std::string& component,
                           const Platform& platform) override;
  ProductOffer product_offer(const std::string& product, const Version& release,
                             const Version& cuda, const Platform& platform) override;
  void download(const Archives& archives, const Path& folder) override {
    (is_host_archive(archives.front()) ? host_client_ : client_).download(archives, folder);
  }
  Archives gcc_archives(int major, const Platform& target) override;
  Archives glibc_header_archives(const Version& older_than, const Platform& target) override;

 private:
  Version version_in_release(const Version& release, const std::string& component,
                             const Platform& platform);
  Archives packages_of(const Version& release, const std::string& component, const Strings& names,
                       const Platform& platform);
  std::vector<CondaPackage> product_packages(const std::string& product, const Version& cuda,
                                             const Platform& platform);

  CondaClient client_;
  // separate, so that a compiler can be looked up while client_ is downloading
  CondaClient host_client_;
};

}  // namespace provision
