#pragma once

#include "prefix/installation.hpp"
#include "store/facts.hpp"
#include "store/intake.hpp"

namespace provision {

// Where a mirror lists the compilers it holds, by the key of Supplier::key_of.
constexpr const char* mirror_compilers_file = "cuda-provision/compilers.json";

// Gets a GCC, or older C library headers, without root, into a folder beside the prefixes.
// Its calls throw `lacking` or `unavailable` errors when a source cannot help.
class Supplier {
 public:
  Supplier(Sources& sources, Fetcher& fetcher, Store& store, Facts& facts, Path prefix_folder)
      : sources_(sources),
        fetcher_(fetcher),
        store_(store),
        facts_(facts),
        prefix_folder_(std::move(prefix_folder)) {}

  std::vector<PackageSource*> sources() { return sources_.compiler_order(); }
  Archives gcc_archives(PackageSource& source, int major, const Platform& target);
  HostCompiler gcc(PackageSource& source, int major, const Platform& target);

  // The same compiler, reading the headers of a glibc from before `clashing`.
  HostCompiler with_older_glibc(const HostCompiler& compiler, const Version& clashing);

  // Names what the archives are, for the machines that they suit.
  static std::string key_of(const Archive& archive) { return archive.components.at(0); }

 private:
  Archives look_up(const std::string& key, const std::function<Archives()>& ask_client);

  Sources& sources_;
  Fetcher& fetcher_;
  Store& store_;
  Facts& facts_;
  Path prefix_folder_;
};

// Whether the folders that a supplied compiler needs are there and sound.
bool supply_is_sound(const HostCompiler& compiler);

}  // namespace provision
