#pragma once

#include "source/apt_client.hpp"
#include "source/source.hpp"

namespace provision {

// The toolkit in Debian's non-free or Ubuntu's multiverse part, and the distribution's compilers.
class AptSource : public PackageSource {
 public:
  explicit AptSource(FolderMaker make_folder) : client_(std::move(make_folder)) {}

  [[nodiscard]] std::string name() const override { return "apt"; }
  Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                    const Platform& platform) override;
  Archives toolkit_archives(const Version& release, const std::string& component,
                            const Platform& platform) override;
  Offer product_offer(const std::string& product, const Version& release, const Version& cuda,
                      const Platform& platform) override;
  Path download(const Archive& archive, const Path& folder) override;
  Archives gcc_archives(int major) override;

  // The same for a compiler that runs here and builds for another processor.
  Archives cross_gcc_archives(int major, const Platform& target);

 private:
  Archives packages(const Strings& patterns, const Platform& platform);
  Archives compiler_packages(const Strings& patterns, int major);

  AptClient client_;
  std::map<std::string, Archives> shown_;
};

}  // namespace provision
