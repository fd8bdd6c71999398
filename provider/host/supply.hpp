// Builds a supplied compiler: a host compiler that we unpack from packages, without root, into a
// folder beside the prefixes. Its bin/g++ is a script that runs the real compiler with the flags
// that it needs there.

#pragma once

#include "host/offers.hpp"
#include "prefix/installation.hpp"
#include "prefix/plan.hpp"
#include "prefix/profile.hpp"

namespace provision {

class CompilerSupplier {
 public:
  CompilerSupplier(Sources& sources, Fetcher& fetcher, Store& store, SavedResults& saved_results,
                   Path prefix_folder)
      : sources_(sources),
        offers_(sources, store, saved_results),
        fetcher_(fetcher),
        store_(store),
        prefix_folder_(std::move(prefix_folder)) {}

  [[nodiscard]] const Sources& sources() const { return sources_; }
  SupplyOffers& offers() { return offers_; }

  // Both throw a `not_found` or `unavailable` error if the packages cannot be downloaded.
  HostCompiler gcc(const Archives& archives, const Platform& target);

  // Wraps the compiler so that it reads that package's C library headers in place of the machine's.
  HostCompiler with_headers(const HostCompiler& compiler, const Archive& headers,
                            const Platform& target);

 private:
  const Sources& sources_;
  SupplyOffers offers_;
  Fetcher& fetcher_;
  Store& store_;
  Path prefix_folder_;
};

// The contents of a supplied compiler's folder.
struct SupplyLayout {
  Plan files;
  WrapperScript wrapper;
  StringMap written_files{};  // the text of generated files, by path
};

// Whether all the folders of a supplied compiler exist and are intact.
bool supplied_compiler_is_intact(const HostCompiler& compiler);

}  // namespace provision
