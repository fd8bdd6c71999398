#pragma once

// Makes a host compiler out of packages, without root, in a folder beside the prefixes. Its bin/g++
// is a script that runs the real compiler with the flags that it needs here.

#include "host/offers.hpp"
#include "prefix/installation.hpp"
#include "prefix/plan.hpp"
#include "prefix/profile.hpp"

namespace provision {

class Supplier {
 public:
  Supplier(Sources& sources, Fetcher& fetcher, Store& store, Facts& facts, Path prefix_folder)
      : sources_(sources),
        offers_(sources, store, facts),
        fetcher_(fetcher),
        store_(store),
        prefix_folder_(std::move(prefix_folder)) {}

  [[nodiscard]] const Sources& sources() const { return sources_; }
  SupplyOffers& offers() { return offers_; }

  // These throw a `lacking` or `unavailable` error when the packages cannot be had.
  HostCompiler gcc(const Archives& archives, const Platform& target);

  // The same compiler, reading that package's C library headers in place of the machine's.
  HostCompiler with_headers(const HostCompiler& compiler, const Archive& headers,
                            const Platform& target);

 private:
  const Sources& sources_;
  SupplyOffers offers_;
  Fetcher& fetcher_;
  Store& store_;
  Path prefix_folder_;
};

// What such a folder holds.
struct SupplyLayout {
  Plan files;
  Wrapper wrapper;
  StringMap written_files{};  // by path
};

// Whether the folders that a supplied compiler needs are there and sound.
bool supply_is_sound(const HostCompiler& compiler);

}  // namespace provision
