// The `nvidia` source: NVIDIA's manifests, and its installers for the releases before them.

#pragma once

#include <map>

#include "source/manifest.hpp"
#include "source/server.hpp"
#include "source/source.hpp"

namespace provision {

class NvidiaSource : public Source {
 public:
  explicit NvidiaSource(Server server) : server_(std::move(server)) {}

  [[nodiscard]] SourceKind kind() const override { return SourceKind::nvidia; }
  Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                    const Platform& platform) override;
  Archives toolkit_archives(const Version& release, const std::string& component,
                            const Platform& platform) override;
  ProductOffer product_offer(const std::string& product, const Version& release,
                             const Version& cuda, const Platform& platform) override;

 private:
  const Manifest& manifest(const std::string& product, const std::string& label);
  const Strings& listed_labels(const std::string& product);
  Versions releases_in_index(const std::string& product);
  Versions guessed_releases(const std::string& product, const Version& wanted);
  std::optional<Archive> compat_among_drivers(const Version& release, const Platform& platform);
  std::string label_for(const std::string& product, const Version& release, const Version& cuda);
  ProductOffer manifest_offer(const std::string& product, const Version& release,
                              const Version& cuda, const Platform& platform);

  Server server_;
  std::map<std::string, Manifest> manifests_;
  std::map<std::string, Strings> listed_;
};

}  // namespace provision
