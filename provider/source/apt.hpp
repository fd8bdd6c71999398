// The `apt` source: Debian's and Ubuntu's packages of the toolkit, and their compilers.

#pragma once

#include "catalog/suites.hpp"
#include "source/apt_client.hpp"
#include "source/source.hpp"

namespace provision {

// Debian has the toolkit in non-free, and Ubuntu in multiverse. A package that the machine's own
// suite lacks is looked for in the older suites of the same mirror.
class AptSource : public PackageSource {
 public:
  explicit AptSource(FolderMaker make_folder) : client_(std::move(make_folder)) {}

  [[nodiscard]] SourceKind kind() const override { return SourceKind::apt; }
  Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                    const Platform& platform) override;
  Archives toolkit_archives(const Version& release, const std::string& component,
                            const Platform& platform) override;
  ProductOffer product_offer(const std::string& product, const Version& release,
                             const Version& cuda, const Platform& platform) override;
  void download(const Archives& archives, const Path& folder) override;
  Archives gcc_archives(int major, const Platform& target) override;
  Archives glibc_header_archives(const Version& older_than, const Platform& target) override;

 private:
  // Every version of each package, newest first. Empty if an older suite cannot be read.
  Archives packages(const Suite& suite, const Strings& patterns, const Platform& platform);
  Archives newest_packages(const Suite& suite, const Strings& patterns);
  Versions toolkit_releases(const Suite& suite, const Platform& platform);
  // A `not_found` error that also names the suites that could not be read.
  [[nodiscard]] Error not_found_in_any_suite(const std::string& what) const;

  AptClient client_;
  std::map<std::string, Archives> shown_;
  StringMap unreadable_suites_;  // the reason, by codename
};

}  // namespace provision
