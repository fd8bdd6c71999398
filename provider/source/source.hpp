// The interface of a source, which is a place to get CUDA from: nvidia, conda, pip or apt.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/os.hpp"
#include "base/platform.hpp"
#include "source/pin.hpp"

namespace provision {

// The archives that one source has for one release of a product.
struct ProductOffer {
  Version version;
  Archives archives;
};

// Every call throws an `unavailable` error if the source cannot be reached, and a `not_found` error
// if it does not have what is asked for.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceKind kind() const = 0;
  [[nodiscard]] std::string name() const { return name_of(kind()); }

  // The releases of "cuda", or of a product for that CUDA, that the source may have, newest first.
  // `wanted` only helps to avoid lookups; other releases may be returned too.
  virtual Versions releases(const std::string& product, const Version& wanted, const Version& cuda,
                            const Platform& platform) = 0;

  // Announces the components that toolkit_archives will be asked for, so that they can be looked up
  // together.
  virtual void expect_components(const Version& /*release*/, const Strings& /*components*/,
                                 const Platform& /*platform*/) {}

  // The archives of one component of a toolkit release. Empty if this source has it inside another
  // component.
  virtual Archives toolkit_archives(const Version& release, const std::string& component,
                                    const Platform& platform) = 0;

  virtual ProductOffer product_offer(const std::string& product, const Version& release,
                                     const Version& cuda, const Platform& platform) = 0;

  // The additional packages with a component's static libraries, if this source packages them
  // separately.
  virtual Archives static_archives(const Version& /*release*/, const std::string& /*component*/,
                                   const Platform& /*platform*/) {
    return {};
  }
};

// A source that is reached through the machine's own package client.
class PackageSource : public Source {
 public:
  // Downloads the archives into `folder`, running the client as few times as possible. Each file is
  // named after its expected SHA-256.
  virtual void download(const Archives& archives, const Path& folder) = 0;

  // The packages of a GCC that runs on this machine and builds for the target.
  virtual Archives gcc_archives(int major, const Platform& /*target*/) {
    throw not_found("has no GCC " + std::to_string(major));
  }

  // The package with the target's headers of the newest glibc before that version.
  virtual Archives glibc_header_archives(const Version& older_than, const Platform& /*target*/) {
    throw not_found("has no headers of a glibc before " + older_than.str());
  }

 protected:
  [[nodiscard]] Error not_found(const std::string& what) const {
    return {Error::Kind::not_found, name() + " " + what, "",
            "choose another version or another source"};
  }
  [[nodiscard]] Error unavailable(const std::string& why, const std::string& hint) const {
    return {Error::Kind::unavailable, "cannot use the source " + name(), why, hint};
  }
};

// Creates a private folder for a package client. It lasts as long as the command.
using FolderMaker = std::function<Path()>;

// Gets a conda client for a machine that has none, and returns the program.
using ClientFetcher = std::function<Path()>;

}  // namespace provision
