#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/os.hpp"
#include "base/platform.hpp"
#include "source/pin.hpp"

namespace provision {

// What one source has of one release.
struct Offer {
  Version version;
  Archives archives;
};

// A place that has CUDA. Its calls throw an `unavailable` error when it cannot be asked, and a
// `lacking` one when it does not have the thing.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceKind kind() const = 0;
  [[nodiscard]] std::string name() const { return name_of(kind()); }

  // The releases of "cuda" or of a product (for that CUDA) that it may have, newest first.
  // `wanted` lets it save a look-up; it may still return others.
  virtual Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                            const Platform& platform) = 0;

  // Says which components are about to be asked for, so that it can look them up together.
  virtual void expect_components(const Version& /*release*/, const Strings& /*components*/,
                                 const Platform& /*platform*/) {}

  // The archives of one component of a toolkit release; none if it is part of another there.
  virtual Archives toolkit_archives(const Version& release, const std::string& component,
                                    const Platform& platform) = 0;

  virtual Offer product_offer(const std::string& product, const Version& release,
                              const Version& cuda, const Platform& platform) = 0;

  // The packages that add a component's static libraries, where those come apart.
  virtual Archives static_archives(const Version& /*release*/, const std::string& /*component*/,
                                   const Platform& /*platform*/) {
    return {};
  }
};

// A source that is reached through the machine's own package client.
class PackageSource : public Source {
 public:
  // Has the client download the archives into `folder`, in as few runs as it can. Each file is
  // named by the SHA-256 that it should have.
  virtual void download(const Archives& archives, const Path& folder) = 0;

  // The packages of a GCC that runs on this machine and builds for the target.
  virtual Archives gcc_archives(int major, const Platform& /*target*/) {
    throw lacking("has no GCC " + std::to_string(major));
  }

  // The package with the target's headers of the newest glibc before that version.
  virtual Archives glibc_header_archives(const Version& older_than, const Platform& /*target*/) {
    throw lacking("has no headers of a glibc before " + older_than.str());
  }

 protected:
  [[nodiscard]] Error lacking(const std::string& what) const {
    return {Error::Kind::lacking, name() + " " + what, "",
            "choose another version or another source"};
  }
  [[nodiscard]] Error unavailable(const std::string& why, const std::string& hint) const {
    return {Error::Kind::unavailable, "cannot use the source " + name(), why, hint};
  }
};

// Gives a client a private folder that lasts as long as the command.
using FolderMaker = std::function<Path()>;

// Gets a conda client for a machine that has none, and returns the program.
using ClientFetcher = std::function<Path()>;

}  // namespace provision
