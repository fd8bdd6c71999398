// The `pip` source: NVIDIA's own wheels.

#pragma once

#include <map>

#include "base/process.hpp"
#include "source/source.hpp"

namespace provision {

// An index does not give a wheel's size without serving the file, so looking a wheel up downloads
// it. The file is kept for the rest of the command.
class PipSource : public PackageSource {
 public:
  explicit PipSource(FolderMaker make_folder) : make_folder_(std::move(make_folder)) {}

  [[nodiscard]] SourceKind kind() const override { return SourceKind::pip; }
  Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                    const Platform& platform) override;
  void expect_components(const Version& release, const Strings& components,
                         const Platform& platform) override;
  Archives toolkit_archives(const Version& release, const std::string& component,
                            const Platform& platform) override;
  Archives static_archives(const Version& release, const std::string& component,
                           const Platform& platform) override;
  ProductOffer product_offer(const std::string& product, const Version& release,
                             const Version& cuda, const Platform& platform) override;
  void download(const Archives& archives, const Path& folder) override;

 private:
  ProcessResult pip(const Strings& arguments, const Platform& platform);
  const Strings& versions_of(const std::string& package, const Platform& platform);
  const Strings& requirements_of(const std::string& package, const Version& release,
                                 const Platform& platform);
  // The version of the component's wheel in that release; empty if it has none.
  std::string wheel_version(const Version& release, const std::string& component,
                            const Platform& platform);
  // Downloads these versions, and returns each package's file. Empty if the index lacks any of
  // them.
  std::map<std::string, Path> fetch_wheels(const StringMap& versions, const Platform& platform);
  void download_and_hash_wheels(StringMap versions, const Platform& platform);
  Archive wheel(const std::string& package, const std::string& version, const Platform& platform);

  FolderMaker make_folder_;
  std::map<std::string, Strings> answers_;
  std::map<std::string, Archive> wheels_;
  std::map<std::string, Path> kept_;
};

}  // namespace provision
